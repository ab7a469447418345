# shellcheck shell=bash
# Shared by run.sh, test.sh and .ci/run: installs what is missing, and builds into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
python=

missing_packages() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
    done
}

# Whether apt has installed the named packages, or can. A user outside the administrators' groups is not asked for a
# password, since sudo would only refuse and report the attempt.
apt_serves() {
    command -v apt-get >/dev/null || return 1
    [[ -z $(missing_packages "$@") ]] || ((EUID == 0)) || sudo -n true 2>/dev/null ||
        { command -v sudo >/dev/null && [[ -t 0 && " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]; }
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
        return
    fi
    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    echo "Installing with apt: ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { echo "That needs root, and there is no sudo. Ask your administrator." >&2; exit 1; }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs a requirements file into build/venv, unless it is there already.
install_python_packages() {
    local installed
    installed=$build/venv/$(basename "$(dirname "$1")")-requirements.txt
    cmp -s "$1" "$installed" && return
    echo "Installing with pip, into $build/venv: $(xargs <"$1")"
    [[ -x $build/venv/bin/pip ]] || python3 -m venv "$build/venv"
    "$build/venv/bin/pip" install --quiet --disable-pip-version-check -r "$1"
    cp "$1" "$installed"
}

# Installs environment.yml into build/env, unless it is there already, and activates it.
enter_environment() {
    local conda=$1 prefix=$build/env
    if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
        echo "Installing environment.yml with $conda, into $prefix"
        rm -rf "$prefix" "$build/CMakeCache.txt" # The compilers change with it.
        CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$conda" env create --quiet --prefix "$prefix" --file "$root/environment.yml"
        cp "$root/environment.yml" "$prefix"
    fi
    set +u # The packages' activation scripts read variables that are not set.
    if [[ $conda == *mamba ]]; then eval "$("$conda" shell activate --shell bash --prefix "$prefix")"
    else eval "$("$conda" shell.posix activate "$prefix")"; fi
    set -u
    # shellcheck disable=SC2034 # It is for the caller.
    python=$prefix/bin/python
}

# Installs what a build needs and the named packages too: with apt if that can be done, or else with conda.
# MDMINI_SETUP=conda or apt chooses, and none leaves it all to the user. Sets `python` if conda brings one.
# shellcheck disable=SC2120 # Only the tests name further packages.
install_build_packages() {
    local packages=(g++ make libfftw3-dev libfmt-dev libgtest-dev libhwloc-dev libopenmpi-dev openmpi-bin "$@") conda
    command -v cmake >/dev/null || packages+=(cmake)
    conda=$(type -P micromamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1 || true)
    local way=${MDMINI_SETUP:-}
    if [[ -z $way ]]; then
        if [[ -d $build/env ]]; then way=conda
        elif apt_serves "${packages[@]}"; then way=apt
        elif [[ -z $conda ]] && command -v c++ >/dev/null && command -v cmake >/dev/null; then way=none
        else way=conda; fi
    fi
    case $way in
    apt) install_packages "${packages[@]}" ;;
    none) echo "Nothing is installed, so you need the equivalents of: ${packages[*]}" ;;
    conda)
        if [[ -z $conda ]]; then
            echo "Without apt, mdmini's set-up needs micromamba or conda on the PATH. Neither needs root; see" >&2
            echo "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
            exit 1
        fi
        enter_environment "$conda"
        ;;
    *) echo "MDMINI_SETUP takes apt, conda or none, not \"$way\"." >&2 && exit 1 ;;
    esac
    [[ ! -x /usr/local/cuda/bin/nvcc ]] || PATH=$PATH:/usr/local/cuda/bin
}

# Builds one target. Further arguments go to CMake.
build_target() {
    local target=$1
    shift
    if ! command -v "${CUDACXX:-nvcc}" >/dev/null; then
        echo "There is no nvcc, so mdmini is built for the CPU only. For the GPU, install the CUDA toolkit (12.0 or later)"
        echo "from https://developer.nvidia.com/cuda-downloads, put nvcc on the PATH, and run this again."
    fi
    cmake -S "$root" -B "$build" "$@"
    cmake --build "$build" --target "$target" --parallel "$(nproc)"
}
