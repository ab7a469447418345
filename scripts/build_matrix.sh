#!/usr/bin/env bash
# Builds mdmini in each way that it supports, into build/matrix/, and runs the example with each: on a GPU if
# there is one. Usage: scripts/build_matrix.sh [names of builds (all)]
#
#   CUDA12   the nvcc of a CUDA 12 toolkit; without it, the oldest is installed from conda-forge with micromamba
#   ARCH     the target of the other builds (90)
set -euo pipefail
source "$(dirname "$0")/setup.sh"

arch=${ARCH:-90}
all=(rdc-shared rdc-option shared-runtime mpicxx debug no-cuda no-mpi cuda12 bad-target old-gpu)
(($# > 0)) || set -- "${all[@]}"

fail() {
    echo "$name: FAILED: $1" >&2
    exit 1
}

expect() { grep -Eq -- "$1" "$folder/$2" || fail "$folder/$2 lacks \"$1\""; }

configure() {
    # Host code is not optimised, since the builds differ in how they link.
    cmake -S "$root" -B "$folder" -DMDMINI_TESTS=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON \
        -DCMAKE_UNITY_BUILD_BATCH_SIZE=16 -DCMAKE_CUDA_ARCHITECTURES="$arch" "$@" &>"$folder/build.log"
}

# Arguments go to CMake.
build_and_run() {
    { configure "$@" && cmake --build "$folder" --parallel "$(nproc)" &>>"$folder/build.log"; } ||
        fail "$(tail -n 30 "$folder/build.log")"
    "$folder/mdmini" -version >"$folder/version.txt"
    ldd "$folder/mdmini" >"$folder/libraries.txt"
    GMX_MAXBACKUP=-1 "$folder/mdmini" -s "$root/inputs/villin/villin.tpr" -deffnm "$folder/run" -nsteps 1 -nstlist 1 \
        -notunepme &>"$folder/run.txt" || fail "$(cat "$folder/run.txt")"
    # GROMACS gives the example a potential energy of -116970 kJ/mol.
    expect '^ +-1\.169(69|70|71)e\+05 ' run.log
    compare_with_cuobjdump
}

compare_with_cuobjdump() {
    local file own listed
    file=$(sed -n 's/^Compiled in:.*; in //p' "$folder/version.txt")
    [[ -n $file ]] && command -v cuobjdump >/dev/null || return 0
    own=$(grep '^Compiled in:' "$folder/version.txt" | sed 's/; in .*//' | grep -Eo '(sm|compute)_\w+' | sort)
    listed=$(cuobjdump -all -lelf -lptx "$file" | sed -En 's/.*sm_(\w+)\.cubin/sm_\1/p; s/.*sm_(\w+)\.ptx/compute_\1/p' | sort -u)
    [[ $own == "$listed" ]] || fail "mdmini lists $(xargs <<<"$own"), and cuobjdump $(xargs <<<"$listed")"
}

find_cuda12() {
    [[ -n ${CUDA12:-} ]] && return
    CUDA12=$build/cuda12/bin/nvcc
    [[ -x $CUDA12 ]] && return
    command -v micromamba >/dev/null || fail "set CUDA12 to the nvcc of CUDA 12, or install micromamba"
    echo "Installing CUDA 12 with micromamba, into $build/cuda12"
    micromamba create --yes --quiet --prefix "$build/cuda12" --channel conda-forge cuda-version=12.0 cuda-nvcc-impl \
        cuda-cudart-dev cuda-cudart-static cuda-cccl cuda-nvtx-dev cuda-profiler-api libcufft-dev
}

install_build_packages
for name in "$@"; do
    folder=$build/matrix/$name
    mkdir -p "$folder"
    rm -f "$folder/run.txt"
    case $name in
    rdc-shared) # the flag added by hand, which is how links come to fail
        build_and_run -DBUILD_SHARED_LIBS=ON -DCMAKE_CUDA_FLAGS="${CUDAFLAGS:-} -rdc=true"
        expect "SASS sm_$arch; PTX compute_$arch; in .*libmdmini_engine.so" version.txt
        ;;
    rdc-option)
        build_and_run -DCMAKE_CUDA_SEPARABLE_COMPILATION=ON
        expect "SASS sm_$arch; PTX compute_$arch; in .*/mdmini$" version.txt
        ;;
    shared-runtime)
        build_and_run -DBUILD_SHARED_LIBS=ON -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
        expect libcudart libraries.txt
        ;;
    mpicxx)
        build_and_run -DCMAKE_CXX_COMPILER=mpicxx
        expect libmpi libraries.txt
        ;;
    debug)
        build_and_run -DCMAKE_BUILD_TYPE=Debug
        expect "debug \(-G\)" version.txt
        if grep -q "Loaded on GPU" "$folder/run.txt"; then expect "^kernel: the next step is 2" run.txt; fi
        ;;
    no-cuda)
        build_and_run -DMDMINI_CUDA=OFF
        expect "built without CUDA" run.txt
        ;;
    no-mpi)
        build_and_run -DMDMINI_MPI=OFF
        if grep -q libmpi "$folder/libraries.txt"; then fail "it links MPI"; fi
        "$folder/mdmini" -hwinfo -ntmpi 2 >"$folder/ranks.txt"
        expect "rank 1 on" ranks.txt
        ;;
    cuda12)
        find_cuda12
        build_and_run -DCMAKE_CUDA_COMPILER="$CUDA12" -DCMAKE_CUDA_ARCHITECTURES="70;90-real"
        expect "CUDA toolkit 12" version.txt
        expect "SASS sm_70, sm_90; PTX compute_70" version.txt
        ;;
    bad-target)
        configure -DCMAKE_CUDA_ARCHITECTURES=35 && fail "CMake accepts it"
        tr -s '\n ' ' ' <"$folder/build.log" >"$folder/run.txt"
        expect "names 35, but .* for 7[05] to [0-9]+ only" run.txt
        ;;
    old-gpu) # A machine with a Pascal card beside an Ampere one.
        mkdir -p "$folder/bin"
        printf '#!/bin/sh\necho 6.1; echo 8.6\n' >"$folder/bin/nvidia-smi"
        chmod +x "$folder/bin/nvidia-smi"
        PATH=$folder/bin:$PATH configure -DCMAKE_CUDA_ARCHITECTURES=native ${CUDA12:+-DCMAKE_CUDA_COMPILER="$CUDA12"} ||
            fail "$(tail "$folder/build.log")"
        expect "^CMAKE_CUDA_ARCHITECTURES:STRING=86$" CMakeCache.txt
        cp "$folder/build.log" "$folder/run.txt"
        expect "capability 61 is left out" run.txt
        ;;
    *) fail "there is no such build; choose among ${all[*]}" ;;
    esac
    echo "$name: passed $(grep -Eho 'Loaded on GPU.*|runs on the CPU' "$folder/run.txt" || true)"
done
