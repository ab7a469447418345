# shellcheck shell=bash
# Shared by run.sh, test.sh and .ci/run: installs what is missing, and builds into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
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

install_build_packages() {
    install_packages g++ make libfftw3-dev libfmt-dev libgtest-dev libhwloc-dev libopenmpi-dev openmpi-bin
    command -v cmake >/dev/null || install_packages cmake
    [[ ! -x /usr/local/cuda/bin/nvcc ]] || PATH=$PATH:/usr/local/cuda/bin
}

# Builds one target. Further arguments go to CMake.
build_target() {
    local target=$1
    shift
    install_build_packages
    if ! command -v "${CUDACXX:-nvcc}" >/dev/null; then
        echo "There is no nvcc, so mdmini is built for the CPU only. For the GPU, install the CUDA toolkit (12.0 or later)"
        echo "from https://developer.nvidia.com/cuda-downloads, put nvcc on the PATH, and run this again."
    fi
    cmake -S "$root" -B "$build" "$@"
    cmake --build "$build" --target "$target" --parallel "$(nproc)"
}
