"""Settings that the tests try, on top of harness.BASE. test_mdp_page.py holds docs/mdp-options.md to these."""

BERENDSEN = {"tcoupl": "berendsen", "tc-grps": "CHN solvent", "tau-t": "0.05 0.2", "ref-t": "350 280", "nsttcouple": 5}
NOSE_HOOVER = BERENDSEN | {"tcoupl": "nose-hoover", "tau-t": "0.2 0.3", "print-nose-hoover-chain-variables": "yes"}
ISOTROPIC = {"pcoupl": "berendsen", "tau-p": 0.3, "ref-p": 800, "compressibility": 4.5e-5, "nstpcouple": 5}
SEMI = ISOTROPIC | {"pcoupltype": "semiisotropic", "ref-p": "800 -500", "compressibility": "4.5e-5 3e-5"}
SHEAR = ISOTROPIC | {"pcoupltype": "anisotropic", "ref-p": "900 0 -400 300 0 200", "compressibility": "4e-5 " * 6}
V_RESCALE = BERENDSEN | {"tcoupl": "v-rescale", "ref-t": "300 300"}
NPT = V_RESCALE | ISOTROPIC | {"pcoupl": "c-rescale", "tau-p": 2, "ref-p": 1, "nstxout-compressed": 10}
PISTON = NOSE_HOOVER | ISOTROPIC | {"pcoupl": "parrinello-rahman", "tau-p": 1}
RESTRAINED = {"define": "-DRESTRAIN"}
COLD_SD = {"integrator": "sd", "tc-grps": "CHN solvent", "tau-t": "0.1 0.5", "ref-t": "0 0"}

# Deterministic runs, which must follow GROMACS's.
COMPARED = {
    "every-bonded-term": {"define": "-DRESTRAIN -DTETHER -DCONNECTION", "include": "-I."},
    "late-start": BERENDSEN | {"tinit": 3.5, "init-step": 1000},
    "no-constraints": {"constraints": "none", "morse": "yes", "comm-mode": "none"},
    "all-bonds": {"constraints": "all-bonds", "continuation": "no"},
    "shake": {"constraints": "all-bonds", "continuation": "no", "constraint-algorithm": "shake", "shake-tol": 1e-7},
    "fresh-velocities": {"continuation": "no", "gen-vel": "yes", "gen-temp": 250, "gen-seed": 3},
    "repartitioned": {"mass-repartition-factor": 1.5},
    "derived-buffer": BERENDSEN | {"verlet-buffer-tolerance": 1e-7, "verlet-buffer-pressure-tolerance": 0.001},
    "reaction-field": {"coulombtype": "reaction-field", "epsilon-r": 2, "epsilon-rf": 0, "dispcorr": "ener"},
    "unshifted": {"coulomb-modifier": "none", "vdw-modifier": "none", "dispcorr": "allenerpres"},
    "force-switch": {"vdw-modifier": "force-switch", "rvdw-switch": 0.5, "dispcorr": "allenerpres"},
    "potential-switch": {"vdw-modifier": "potential-switch", "rvdw-switch": 0.5, "dispcorr": "enerpres"},
    "twin-range": {"rcoulomb": 0.85, "vdw-modifier": "force-switch", "rvdw-switch": 0.5, "dispcorr": "enerpres"},
    "tight-ewald": {"ewald-rtol": 1e-7, "pme-order": 6, "fourierspacing": 0.09, "ewald-geometry": "3d"},
    "coarse-mesh": {"ewald-rtol": 1e-3, "pme-order": 5, "fourier-nx": 10, "fourier-ny": 12, "fourier-nz": 14},
    "lj-pme": {"vdw-type": "pme", "ewald-rtol-lj": 1e-4, "lj-pme-comb-rule": "geometric", "dispcorr": "enerpres"},
    "fixed-references": BERENDSEN | ISOTROPIC | RESTRAINED | {"refcoord-scaling": "no"},
    "scaled-references": BERENDSEN | SEMI | RESTRAINED | {"refcoord-scaling": "all"},
    "centred-references": BERENDSEN | SEMI | RESTRAINED | {"refcoord-scaling": "com"},
    "berendsen-shear": BERENDSEN | SHEAR,
    "parrinello-rahman": NOSE_HOOVER | ISOTROPIC | {"pcoupl": "parrinello-rahman", "tau-p": 1},
    "parrinello-rahman-shear": NOSE_HOOVER | SHEAR | {"pcoupl": "parrinello-rahman", "tau-p": 1},
    "annealed-nose-hoover": NOSE_HOOVER
    | {"annealing": "single no", "annealing-npoints": "2 0", "annealing-time": "0 0.015", "annealing-temp": "350 500"},
    "annealed-from-elsewhere": NOSE_HOOVER
    | {
        "annealing": "single single",
        "annealing-npoints": "2 2",
        "annealing-time": "0 1 0 1",
        "annealing-temp": "60 500 90 30",
    }
    | {"tinit": 0.1, "init-step": 200},
    "annealed-periodically": BERENDSEN
    | {"annealing": "periodic single", "annealing-npoints": "3 2"}
    | {"annealing-time": "0 0.003 0.007 0 0.008", "annealing-temp": "100 900 100 280 400"},
    "com-groups": {"comm-mode": "linear", "comm-grps": "CHN solvent"},
    "frozen": BERENDSEN | {"freezegrps": "NA CL", "freezedim": "Y Y Y N Y N"},
    "periodic-molecules": {"periodic-molecules": "yes"},
    "cold-sd": COLD_SD,
    "cold-sd-all-bonds": COLD_SD | {"constraints": "all-bonds", "continuation": "no"},
    "md-vv": {"integrator": "md-vv", "continuation": "no", "constraints": "all-bonds"},
    "md-vv-dispersion": BERENDSEN | {"integrator": "md-vv", "continuation": "no", "dispcorr": "ener"},
}

# With free energy, GROMACS 2022 takes none of these terms.
UNRESTRICTED = {"5 6 7 10 111": "5 6 7 1 111", "4 5 6 7 10 100 8": "", "5 6 7 8 11 2 1 -2 0.5 1.5 -1": ""}
# The chain gets a state B for every kind of term that can have one, but those whose derivative GROMACS gets wrong.
HYBRID_TERMS = UNRESTRICTED | {
    " 4 C 1 CHN C4   4  0.20 14": "4 C 1 CHN C4 4 0.20 14 H -0.1 9",
    " 9 C 2 CHN C9   9 -0.20 14": "9 C 2 CHN C9 9 -0.20 14 C 0.3 17",
    "13 H 2 CHN H1  13  0.15 1.008": "13 H 2 CHN H1 13 0.15 1.008 HW 0 3",
    "1 2 1 0.153 9e4": "1 2 1 0.153 9e4 0.156 7e4",
    "3 4 3 0.153 300 12": "3 4 3 0.153 300 12 0.157 350 11",
    "1 13 1 0.109 9e4": "1 13 1 0.109 9e4 0.111 9e4",
    "1 6 6 0.6 50": "1 6 6 0.6 50 0.4 200",
    "3 9 10 0.2 0.3 0.4 80": "3 9 10 0.2 0.3 0.4 80 0.25 0.33 0.38 120\n2 4 10 0.4 0.5 0.6 80 0.5 0.6 0.7 300",
    "2 5 1\n": "2 5 1 0.3 0.2 0 0\n",
    "1 2 3 1 111 500": "1 2 3 1 111 500 120 300",
    "2 3 4 2 111 500": "2 3 4 2 111 500 104 700",
    "3 4 5 5 111 400 0.25 5000": "3 4 5 5 111 400 0.25 5000 118 300 0.23 7000",
    "1 2 3 4 9 20 3 1": "1 2 3 4 9 20 3 1 70 5 1",
    "26.24 -31.5": "26.24 -31.5 3 -2 5 1 -4 2",
    "3 4 5 6 5 5 -1 2 0.5": "3 4 5 6 5 5 -1 2 0.5 1 3 -2 0",
    "6 7 8 9 2 140 20": "6 7 8 9 2 140 20 110 30",
    "7 8 9 10 4 180 4 2": "7 8 9 10 4 180 4 2 150 1 2",
    "1 -150 10 15": "1 -150 10 15 -140 20 5",
    "1 1 500 300 100": "1 1 500 300 100 100 900 0",
}
# grompp would take a parameter of these two bonds for the length of a constraint in state B.
HARMONIC = {"3 4 3 0.153 300 12": "3 4 1 0.153 9e4 0.157 9e4", "4 5 4 0.153 5e4 -2": "4 5 1 0.153 9e4"}
ALCHEMY = {
    "free-energy": "yes",
    "sc-alpha": 0.5,
    "sc-power": 1,
    "sc-sigma": 0.3,
    "sc-coul": "yes",
    "nstdhdl": 5,
    "edits": UNRESTRICTED,
}
WINDOW = ALCHEMY | {"init-lambda-state": 1, "coul-lambdas": "0 0.4 0.9 1", "vdw-lambdas": "0 0.3 0.7 1"}
HYBRID = WINDOW | RESTRAINED | {"edits": HYBRID_TERMS, "mass-lambdas": "0.5 0.5 0.5 0.5", "continuation": "no"}
HYBRID |= {"fep-lambdas": "0 0.2 0.5 1", "bonded-lambdas": "0 0.6 0.8 1", "restraint-lambdas": "0 0.5 0.6 1"}
IONS = WINDOW | {"couple-moltype": "NA", "couple-lambda0": "vdw-q", "couple-lambda1": "none", "couple-intramol": "no"}
GROWTH = ALCHEMY | {"edits": HYBRID_TERMS, "init-lambda": 0, "delta-lambda": 0.04}
GAPSYS = {"sc-function": "gapsys", "sc-gapsys-scale-linpoint-lj": 0.95, "sc-gapsys-scale-linpoint-q": 0.4}

# These must follow GROMACS's too, and so must their dhdl files. Masses are the same in all states, since
# GROMACS 2022 leaves them out of foreign energies.
PERTURBED = {
    "hybrid": HYBRID | {"dhdl-print-energy": "total", "separate-dhdl-file": "yes"},
    "hybrid-reaction-field": HYBRID | {"coulombtype": "reaction-field", "epsilon-rf": 0, "rcoulomb": 0.9, "rvdw": 0.9},
    "hybrid-gapsys": HYBRID | GAPSYS | {"sc-gapsys-sigma-lj": 0.28},
    "hybrid-sd": HYBRID | COLD_SD,
    "ions-lj-pme": IONS | {"vdw-type": "pme", "dispcorr": "enerpres", "sc-power": 2, "sc-r-power": 6},
    "ions-under-pressure": IONS | V_RESCALE | ISOTROPIC | {"tcoupl": "berendsen", "calc-lambda-neighbors": -1},
    "ions-md-vv": IONS | {"integrator": "md-vv", "dhdl-derivatives": "no"},
    "all-water": IONS | {"couple-moltype": "W4", "couple-intramol": "yes", "coul-lambdas": "0 0.1 0.2 1"},
    "plain-lambda": ALCHEMY
    | {"couple-moltype": "CL", "couple-lambda1": "vdw", "init-lambda": 0.3, "fep-lambdas": "0.1 0.8"},
    "growth": GROWTH,
    "growth-all-bonds": GROWTH | {"constraints": "all-bonds", "continuation": "no", "edits": HYBRID_TERMS | HARMONIC},
    "growth-along-table": IONS | {"delta-lambda": 0.04},
}


def pulling(*coordinates, groups=("C1", "C4", "CHN", "tail")):
    """Each coordinate is a dict of its options, without their prefix."""
    settings = {"pull": "yes", "pull-ngroups": len(groups), "pull-ncoords": len(coordinates)}
    settings |= {"pull-nstxout": 2, "pull-nstfout": 4} | {
        f"pull-group{n}-name": name for n, name in enumerate(groups, 1)
    }
    for n, own in enumerate(coordinates, 1):
        settings |= {f"pull-coord{n}-{name}": value for name, value in ({"k": 500, "start": "yes"} | own).items()}
    return settings


SPRING = {"groups": "1 4", "type": "umbrella", "geometry": "distance", "init": 0.05, "rate": 1}
ROD = SPRING | {"groups": "2 4", "type": "constraint", "init": 0, "rate": 0.1}
TURN = {"groups": "1 2 2 4", "geometry": "angle", "init": 20}
ORIGIN = {"groups": "0 4", "geometry": "direction", "origin": "1 1 1", "vec": "1 0 2", "dim": "Y N Y", "init": 0.1}
FORMULA = {"geometry": "transformation", "expression": "x1*cos(x2)", "init": 0.1}
PULL = pulling(SPRING)
PRINTED = {"pull-print-com": "yes", "pull-print-ref-value": "yes", "pull-print-components": "yes"}
AVERAGED = {"pull-xout-average": "yes", "pull-fout-average": "yes"}
FOLLOWED = {"pull-pbc-ref-prev-step-com": "yes", "pull-group3-pbcatom": 6, "pull-group4-pbcatom": 11}

# These must follow GROMACS's too, and so must their pullx and pullf files.
PULLED = {
    "umbrellas": pulling(SPRING, TURN, ORIGIN) | PRINTED | BERENDSEN | ISOTROPIC,
    "averages": pulling(ORIGIN | {"groups": "0 3"}, ROD) | AVERAGED | FOLLOWED | PRINTED | {"pull-constr-tol": 1e-7},
    "formula": pulling(SPRING, TURN, FORMULA) | {"integrator": "md-vv", "pull-group4-weights": "1 3 0.5"},
    "fresh-rod": pulling(ROD | {"init": 0.002}) | {"continuation": "no"},
    "fading": pulling(SPRING | {"kb": 20}) | IONS | {"restraint-lambdas": "0 0.3 0.5 1"},
}
FIELD = {"electric-field-x": "1 0 0 0", "electric-field-y": "-2 100 0 0", "electric-field-z": "3 50 0.01 0.005"}
COMPARED["field"] = FIELD

# GROMACS 2022 books a listed pair rightly only if one of its atoms is in the first group.
ENERGY_GROUPS = {"energygrps": "head C4 NA W4"}
ACCELERATED = {"acc-grps": "CHN NA", "accelerate": "30 0 -20 0 90 0"}
VERLET = {"integrator": "md-vv", "continuation": "no"}
CHAINS = NOSE_HOOVER | VERLET | {"nh-chain-length": 3, "print-nose-hoover-chain-variables": "no"}
TENSION = SEMI | {"pcoupltype": "surface-tension", "ref-p": "900 900"}  # GROMACS takes their mean for pV.
MTS = {"mts": "yes", "mts-level2-factor": 5}
# The restraints are too long, too long by far, too short, of type 2, and met. Three have several pairs.
NMR = {"disre": "simple", "disre-fc": 700, "nstdisreout": 0} | {
    "topology": """[ distance_restraints ]
1 9 1 0 1 0.1 0.2 2 1
2 10 1 0 1 0.1 0.2 2 1
13 15 1 0 1 0.1 0.2 2 1
3 12 1 1 1 0.1 0.2 0.3 0.5
4 6 1 2 1 0.4 0.5 0.6 2
4 7 1 2 1 0.4 0.5 0.6 2
14 8 1 3 2 0.1 0.2 0.9 0.4
5 11 1 4 1 0 3 4 1
"""
}
AVERAGED_NMR = NMR | {"disre-tau": 0.01}
# test_further_methods.py also runs these on several domains, and across a restart.
FURTHER = {
    "energy-groups": ENERGY_GROUPS,
    "energy-groups-lj-pme": ENERGY_GROUPS | {"vdw-type": "pme"},
    "energy-groups-reaction-field": ENERGY_GROUPS | {"coulombtype": "reaction-field", "epsilon-rf": 0},
    "energy-groups-perturbed": ENERGY_GROUPS | IONS | {"nstdhdl": 0},
    "disre": NMR,
    "disre-equal": NMR | {"disre-weighting": "equal"},
    "disre-averaged": AVERAGED_NMR,
    # GROMACS limits a mixed force below `low` too, by up2 - up1.
    "disre-mixed": AVERAGED_NMR | {"disre-mixed": "yes", "topology": NMR["topology"].replace("0.5 0.6", "0.5 0.9")},
    "acceleration-correction": ACCELERATED
    | {"comm-mode": "linear-acceleration-correction", "comm-grps": "CHN solvent"},
    "accelerated-nose-hoover": ACCELERATED | NOSE_HOOVER,
    "accelerated-md-vv": ACCELERATED | VERLET,
    "accelerated-sd": ACCELERATED | COLD_SD,
    "cosine": BERENDSEN | {"cos-acceleration": 30},
    "cosine-nose-hoover": NOSE_HOOVER | {"cos-acceleration": 30},
    "surface-tension": BERENDSEN | TENSION,
    "chains": CHAINS,
    "chains-on-every-step": CHAINS | {"nsttcouple": 1, "nh-chain-length": 1},
    "md-vv-berendsen": VERLET | SEMI,
    "mts": MTS | BERENDSEN | ISOTROPIC | {"mts-levels": 2, "mts-level2-forces": "longrange-nonbonded"},
    "mts-slab": MTS | {"ewald-geometry": "3dc", "constraints": "all-bonds", "continuation": "no"},
}

WALLS = {"pbc": "xy", "nwall": 2, "wall-atomtype": "C OW", "wall-density": "30 60", "ewald-geometry": "3dc"}
# These start from the mixture as a slab.
CONFINED = {
    "9-3": WALLS | ENERGY_GROUPS | {"wall-type": "9-3", "wall-ewald-zfac": 2.5},
    "10-4": WALLS | BERENDSEN | SEMI | {"wall-type": "10-4", "wall-r-linpot": 0.3},
    "perturbed": WALLS | IONS | {"couple-lambda0": "vdw", "delta-lambda": 0.04, "nstdhdl": 0},
    **{
        f"references-{scaling}": WALLS | BERENDSEN | SEMI | RESTRAINED | {"refcoord-scaling": scaling}
        for scaling in ("no", "all", "com")
    },
    "12-6": WALLS | {"wall-type": "12-6", "coulombtype": "reaction-field", "epsilon-rf": 0, "ewald-geometry": "3d"},
}

# Tried by tests of their own.
MINIMISATION = {"integrator": "steep", "emtol": 50, "emstep": 0.02, "nsteps": 5, "continuation": "no", "nstxout": 0}
FLEXIBLE = {"constraints": "none"} | {
    "edits": {"[ settles ]\n1 1 0.1 0.1633": "[ bonds ]\n1 2 1 0.1 2e5\n1 3 1 0.1 2e5\n2 3 1 0.1633 2e5"}
}
LINE_SEARCHES = {"cg": {"nstcgsteep": 4}, "l-bfgs": {"nbfgscorr": 3}}
DEFORM = {"deform": "0 0.3 -0.2 0.5 0 0", "deform-init-flow": "yes"}
COMPRESSED_GROUP = {"nstxout-compressed": 10, "compressed-x-grps": "CHN", "compressed-x-precision": 10000}
OWN_ENSEMBLE = {"ensemble-temperature-setting": "constant", "ensemble-temperature": 0}

WITHOUT_EFFECT = {
    "simulation-part": 3,
    "bd-fric": 5,
    "niter": 7,
    "fcstep": 0.1,
    "rtpi": 0.2,
    "rcoulomb-switch": 0.5,
    "table-extension": 2,
    "shake-sor": "yes",
    "lincs-warnangle": 1,
    "imd-group": "CHN",
    "user1-grps": "CHN",
    "user2-grps": "W4",
    **{f"user{kind}{n}": n for kind in ("int", "real") for n in range(1, 5)},
}

AWH = {
    "awh": "yes",
    "pull-coord1-type": "external-potential",
    "pull-coord1-potential-provider": "awh",
    "pull-coord1-rate": 0,
    "awh1-ndim": 1,
    "awh-nstout": 100,
    "awh1-dim1-coord-index": 1,
    "awh1-dim1-start": 0,
    "awh1-dim1-end": 1.1,
    "awh1-dim1-force-constant": 1000,
}
DECOUPLE = {"free-energy": "yes", "couple-moltype": "NA", "couple-lambda1": "vdw", "init-lambda": 0.5}
TEMPERING = {
    "simulated-tempering": "yes",
    "sim-temp-high": 400,
    "init-lambda-state": 0,
    "temperature-lambdas": "0 0.5 1",
    "nstexpanded": 10,
    "nstdhdl": 10,
    "integrator": "md-vv",
    "tcoupl": "v-rescale",
}
SWAP = {
    "swapcoords": "z",
    "split-group0": "CHN",
    "split-group1": "SOL",
    "solvent-group": "W4",
    "iontypes": 1,
    "iontype0-name": "NA",
}
WARM = BERENDSEN | {"ref-t": "300 300"}

# What mdmini's message must say, and the settings that it must say it for.
REFUSED = {
    "mts-level2-forces other than longrange-nonbonded": MTS | {"mts-level2-forces": "longrange-nonbonded dihedral"},
    "nh-chain-length = 17": CHAINS | {"nh-chain-length": 17},
    "epsilon-surface": {"epsilon-surface": 1},
    "pull constraints with integrator = md-vv": PULL | {"pull-coord1-type": "constraint", "integrator": "md-vv"},
    "walls with a compressibility or deform that tilts the box": WALLS | BERENDSEN | SHEAR | {"wall-r-linpot": 0.3},
    "awh": WARM | PULL | AWH,
    "rotation": {"rotation": "yes", "rot-group0": "CHN", "rot-type0": "iso", "rot-k0": 100, "rot-rate0": 1},
    "orire": {
        "orire": "yes",
        "orire-fitgrp": "CHN",
        "topology": "[ orientation_restraints ]\n" + "".join(f"{n} {n + 1} 1 1 {n} 3 6 1 1\n" for n in range(1, 8)),
    },
    "dh-hist-size": DECOUPLE | {"separate-dhdl-file": "no", "dh-hist-size": 10},
    "free-energy = expanded": WARM
    | IONS
    | {"free-energy": "expanded", "integrator": "md-vv", "nstexpanded": 10, "tcoupl": "v-rescale"},
    "simulated-tempering": WARM | TEMPERING,
    "swapcoords": SWAP,
    "integrator = bd": WARM | {"integrator": "bd", "bd-fric": 100},
    "integrator = md-vv-avek": {"integrator": "md-vv-avek", "nsttcouple": 1, "nstpcouple": 1},
    "coulombtype = ewald": {"coulombtype": "ewald"},
    "pme-order = 8": {"pme-order": 8},
    "lj-pme-comb-rule = lorentz-berthelot": {"vdw-type": "pme", "lj-pme-comb-rule": "lorentz-berthelot"},
}

# What grompp needs beside an option, to let it take each of its values, or beside one value.
BESIDE = {
    "xy": WALLS,
    "wall-type": WALLS | {"wall-r-linpot": 0.3},
    "integrator": WARM | {"tcoupl": "no", "nsttcouple": 1, "nstpcouple": 1},
    "vdw-type": {"rvdw-switch": 0.5, "vdw-modifier": "none"},
    "vdw-modifier": {"rvdw-switch": 0.5},
    "lj-pme-comb-rule": {"vdw-type": "pme"},
    "tcoupl": WARM,
    "pcoupl": WARM | ISOTROPIC,
    "pcoupltype": WARM | SHEAR,
    "l-bfgs": {"constraints": "none"},
    "refcoord-scaling": WARM | ISOTROPIC | RESTRAINED,
}
