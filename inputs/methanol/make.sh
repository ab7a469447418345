#!/usr/bin/env bash
# Solvates and minimises methanol, and makes a folder with md.tpr for each lambda state, all in the current directory.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cp "$here/methanol.top" topol.top
gmx solvate -cp "$here/methanol.gro" -p topol.top -o solvated.gro
printf '%s\n' "integrator = steep" "nsteps = 200" "coulombtype = pme" "rcoulomb = 0.9" "rvdw = 0.9" >minimum.mdp
gmx grompp -f minimum.mdp -c solvated.gro -o minimum.tpr
"${MDMINI:-mdmini}" -deffnm minimum
for state in {0..11}; do
    printf -v folder 'state%02d' "$state"
    mkdir -p "$folder"
    { cat "$here/window.mdp" && echo "init-lambda-state = $state"; } >"$folder/md.mdp"
    gmx grompp -f "$folder/md.mdp" -c minimum.gro -o "$folder/md.tpr" -po "$folder/mdout.mdp"
done
