#!/usr/bin/env bash
# Fuzzes the parsers under the address and undefined-behaviour sanitizers, with 1 GB of memory.
# Usage: scripts/fuzz.sh [seconds for each (600)] [formats (tpr cpt xtc trr gro pdb g96 xvg)]
set -euo pipefail
source "$(dirname "$0")/setup.sh"

seconds=${1:-600}
formats=("${@:2}")
((${#formats[@]} > 0)) || formats=(tpr cpt xtc trr gro pdb g96 xvg)
install_packages clang libclang-rt-dev make cmake libfmt-dev gromacs
work=$build/fuzz
cmake -S "$root/tests/fuzz" -B "$work" -DCMAKE_CXX_COMPILER=clang++
cmake --build "$work" --parallel "$(nproc)"
[[ -d $work/corpus ]] || "$root/tests/fuzz/seeds.sh" "$work/corpus" &>"$work/seeds.log"

for format in "${formats[@]}"; do
    log=$work/$format.log
    if ! "$work/fuzz_$format" -max_total_time="$seconds" -timeout=20 -rss_limit_mb=1024 -malloc_limit_mb=1024 \
        -artifact_prefix="$work/$format-" "$work/corpus/$format" &>"$log"; then
        tail -n 40 "$log"
        exit 1
    fi
    echo "$format: $(tail -n 1 "$log")"
done
