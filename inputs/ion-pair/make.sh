#!/usr/bin/env bash
# Makes a folder with md.tpr for each umbrella window, from 0.26 to 0.62 nm, all in the current directory.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
for length in {26..62..4}; do (
    mkdir -p "window$length"
    cd "window$length"
    cp "$here/ions.top" topol.top
    printf '%s\n' "Ions" 2 "    1NA      NA    1   1.000   1.000   1.000" \
        "    2CL      CL    2   1.${length}0   1.000   1.000" "2.2 2.2 2.2" >ions.gro
    gmx solvate -cp ions.gro -p topol.top -o solvated.gro
    printf '%s\n' "integrator = steep" "nsteps = 200" "coulombtype = pme" "rcoulomb = 0.9" "rvdw = 0.9" >minimum.mdp
    gmx grompp -f minimum.mdp -c solvated.gro -o minimum.tpr
    "${MDMINI:-mdmini}" -deffnm minimum
    { cat "$here/window.mdp" && echo "pull-coord1-init = 0.$length"; } >md.mdp
    printf '%s\n' '[ NA ]' 1 '[ CL ]' 2 '[ System ]' >index.ndx
    seq "$(awk 'NR == 2 { print $1 }' minimum.gro)" >>index.ndx
    gmx grompp -f md.mdp -c minimum.gro -n index.ndx -o md.tpr
); done
