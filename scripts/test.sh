#!/usr/bin/env bash
# Installs what is missing, builds mdmini, and runs every test. Arguments go to CMake.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_build_packages gromacs python3-venv procps iproute2 # the tests compare mdmini with GROMACS
[[ -n $python ]] || install_python_packages "$root/tests/requirements.txt"
build_target all -DMDMINI_TESTS=ON -DPython3_EXECUTABLE="${python:-$build/venv/bin/python}" "$@"
ctest --test-dir "$build" --parallel 2 --output-on-failure --no-tests=error
