#!/usr/bin/env bash
# Makes villin.tpr again. Use an old GROMACS (the stored file is from 2022.5), so that every later one reads it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
xz -dc "$here/villin.gro.xz" >villin.gro
xz -dc "$here/villin.top.xz" >villin.top
gmx grompp -f "$here/villin.mdp" -c villin.gro -p villin.top -o villin.tpr
mv villin.tpr "$here"
