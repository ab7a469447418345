#!/usr/bin/env bash
# Makes small files of every format with GROMACS, in folders named after the formats, for the fuzzers to start from.
set -euo pipefail
topology=$(realpath "$(dirname "$0")/../program/mixture.top")
export GMX_MAXBACKUP=-1
mkdir -p "$1"/{tpr,cpt,xtc,trr,gro,pdb,g96,xvg,work}
cd "$1/work"

# The chain of the tests' mixture, which has every kind of term, with one molecule of each other kind.
sed -E '/^\[ molecules \]/,$s/ [0-9]+$/ 1/' "$topology" >topol.top
awk 'BEGIN { print "Seed\n36"
    for (n = 0; n < 36; ++n) printf "    1MOL      X%5d%8.3f%8.3f%8.3f\n", n + 1, 0.1 * cos(n), 0.1 * sin(n), 0.02 * n
    print "3 3 3" }' >conf.gro
common="dt = 1e-6;nstxout = 1;nstvout = 1;nstxout-compressed = 1;tc-grps = System;tau-t = 1;ref-t = 300;continuation = yes"
pressure="compressibility = 4e-5;ref-p = 1;tau-p = 5"
pull="pull = yes;pull-ngroups = 2;pull-group1-name = NA;pull-group2-name = CL;pull-ncoords = 2;pull-coord1-groups = 1 2"
pull+=";pull-coord2-geometry = transformation;pull-coord2-expression = x1 > 1 ? min(x1, 2) : -sqrt(x1)^3"
settings=(
    "coulombtype = pme;constraints = h-bonds;tcoupl = v-rescale;pcoupl = c-rescale;$pressure;DispCorr = EnerPres"
    "coulombtype = pme;vdwtype = pme;constraints = all-bonds;tcoupl = nose-hoover;pcoupl = parrinello-rahman;$pressure"
    "integrator = md-vv;coulombtype = reaction-field;vdw-modifier = force-switch;define = -DRESTRAIN;tcoupl = berendsen"
    "free-energy = yes;couple-moltype = NA;couple-lambda1 = none;init-lambda-state = 1;fep-lambdas = 0 0.5 1;$pull"
)
for n in "${!settings[@]}"; do
    tr ';' '\n' <<<"$common;${settings[n]}" >grompp.mdp
    gmx -quiet grompp -r conf.gro -maxwarn 20 -o "../tpr/$n.tpr"
    [[ ${settings[n]} != free-energy* ]] || continue # GROMACS 2022 does not run restricted angles with it.
    gmx -quiet mdrun -nt 1 -s "../tpr/$n.tpr" -nsteps 1 -cpo "../cpt/$n" -x "../xtc/$n" -o "../trr/$n" -c "../gro/$n"
    for format in pdb g96; do gmx -quiet trjconv -s "../tpr/$n.tpr" -f "../trr/$n.trr" -o "../$format/$n.$format" <<<0; done
done

# These are tables for -tableb, with and without forces.
for first in 0 -180; do
    for force in 0 2; do
        awk -v x="$first" -v f="$force" 'BEGIN { print "# Seed"; for (; x <= 180; x += 45) print x, x * x, -f * x }' \
            >"../xvg/from$first-$force.xvg"
    done
done
