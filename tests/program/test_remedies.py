"""A message's remedy must work for the input that drew it."""

import re
import shlex
import shutil

import cases
import pytest
from harness import EXAMPLE, MDMINI, grompp, mdmini, run

# What goes wrong, a phrase of its message, and the commands that the message advises. `m` is mdmini on the CPU.
REMEDIES = {
    "tng-output": (
        "m -x a.tng",
        "Write a.xtc, and convert that afterwards with gmx trjconv -s",
        "m -x a.xtc; echo 0 | gmx trjconv -s -f a.xtc -o a.tng",
    ),
    "ent-output": (
        "m -c a.ent",
        "Write a.gro, and convert that afterwards with gmx editconf",
        "m -c a.gro; gmx editconf -f a.gro -o a.ent",
    ),
    "tng-rerun": (
        "echo 0 | gmx trjconv -s -f good.xtc -o a.tng; m -rerun a.tng",
        "convert this file with gmx trjconv -s",
        "echo 0 | gmx trjconv -s -f a.tng -o a.trr; m -rerun a.trr",
    ),
    "part-of-the-atoms": (
        "echo W4 | gmx trjconv -n -f good.xtc -o a.xtc; m -rerun a.xtc",
        "gmx convert-tpr -n",
        "echo W4 | gmx convert-tpr -s -n -o a.tpr; m -s a.tpr -rerun a.xtc",
    ),
    "too-many-atoms": (
        "echo W4 | gmx convert-tpr -s -n -o a.tpr; m -s a.tpr -rerun good.xtc",
        "gmx trjconv -n",
        "echo W4 | gmx trjconv -n -f good.xtc -o a.xtc; m -s a.tpr -rerun a.xtc",
    ),
    "no-box": (
        "gmx editconf -f good.gro -o b.pdb; grep -v CRYST1 b.pdb >a.pdb; m -rerun a.pdb",
        "gmx trjconv -s -box",
        "echo 0 | gmx trjconv -s -f a.pdb -box 4 4 4 -o b.pdb; m -rerun b.pdb",
    ),
    "another-system": (
        f"m -s {shlex.quote(str(EXAMPLE))} -nsteps 1 -cpi good.cpt",
        "leave out -cpi and start afresh",
        f"m -s {shlex.quote(str(EXAMPLE))} -nsteps 1",
    ),
    "another-integrator": (
        "sed -i 's/= md$/= sd/' grompp.mdp; g; m -cpi good.cpt",
        "md, not sd. Leave out -cpi, and hand the state on with gmx grompp -t",
        "g -t good.cpt; m",
    ),
    "past-the-end": (
        "sed -i 's/nsteps = 20/nsteps = 5/' grompp.mdp; g; m -cpi good.cpt -noappend",
        "gmx convert-tpr -extend",
        "gmx convert-tpr -s -extend 0.02 -o a.tpr; m -s a.tpr -cpi good.cpt -noappend",
    ),
    "other-files": ("m -cpi good.cpt", "-noappend", "m -cpi good.cpt -noappend"),
    "no-good-checkpoint": (
        "echo x >a.cpt; echo x >a_prev.cpt; m -cpi a.cpt",
        "Name the .cpt file that the run wrote.\n$",
        "m -cpi good.cpt -noappend",
    ),
    "too-fine-a-grid": ("m -ntmpi 7 -dd 7 1 1", "Leave out -dd, and use fewer ranks", "m -ntmpi 2"),
}


@pytest.fixture(scope="module")
def finished_run(mixture, tmp_path_factory):
    folder = tmp_path_factory.mktemp("remedies")
    grompp(folder, mixture, cases.BERENDSEN | {"nstxout-compressed": 10})
    mdmini("-s", "topol", "-deffnm", "good", "-nb", "cpu", cwd=folder)
    return folder


@pytest.mark.parametrize("case", REMEDIES)
def test_the_remedy_works(case, finished_run, tmp_path):
    mistake, phrase, remedy = REMEDIES[case]
    shutil.copytree(finished_run, tmp_path, dirs_exist_ok=True)

    def shell(commands, **options):
        shorthand = 'm() { "$0" -nb cpu "$@"; }; g() { gmx grompp -c good.gro -n -maxwarn 20 "$@"; }'
        return run("bash", "-ec", f"{shorthand}; {commands}", MDMINI, cwd=tmp_path, **options)

    failure = shell(mistake, check=False)
    assert failure.returncode == 1
    assert re.search(phrase, failure.stderr.split("mdmini: error")[1])
    shell(remedy)
