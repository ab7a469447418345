"""A tutorial's job script, with mdmini in the place of gmx and one set of flags for every stage."""

import re
import sys

import numpy as np
from harness import ROOT, await_line, gmx, grompp, mdmini, read_energies, run, start

ALL_GPU = "-nb gpu -pme gpu -pmefft gpu -bonded gpu -update gpu -pin on -pinstride 1 -pinoffset 0 -ntmpi 1 -gpu_id 0"
USUAL = {"verlet-buffer-tolerance": 0.005, "nstxout": 0, "nstvout": 0, "nstfout": 0, "nstcalcenergy": 10, "nstcomm": 10}
NVT = USUAL | {
    "tcoupl": "v-rescale",
    "tc-grps": "CHN solvent",
    "tau-t": "0.05 0.05",
    "ref-t": "300 300",
    "nsttcouple": 2,
}
NPT = NVT | {"pcoupl": "c-rescale", "tau-p": 1, "ref-p": 1, "compressibility": 4.5e-5, "nstpcouple": 10}
RESTRAINED = {"define": "-DRESTRAIN", "refcoord-scaling": "com"}


def test_minimise_equilibrate_stop_resume_extend_and_analyse(mixture, backend, tmp_path):
    flags = ["mdrun", "-v", *(ALL_GPU.split() if "gpu" in backend else backend)]
    (tmp_path / "reference.gro").write_bytes(mixture.with_name("reference.gro").read_bytes())

    def stage(name, structure, settings, *arguments):
        grompp(tmp_path, structure, settings, "-o", name, *arguments)
        return (*flags, "-deffnm", name)

    mdmini(
        *stage("em", mixture.with_name("lattice.gro"), {"integrator": "steep", "nsteps": 100, "continuation": "no"}),
        cwd=tmp_path,
    )
    fresh = {"continuation": "no", "gen-vel": "yes", "gen-seed": 1, "nsteps": 500}
    mdmini(*stage("nvt", tmp_path / "em.gro", NVT | RESTRAINED | fresh), cwd=tmp_path)
    mdmini(*stage("npt", tmp_path / "nvt.gro", NPT | RESTRAINED | {"nsteps": 200}, "-t", "nvt.cpt"), cwd=tmp_path)
    nvt, npt = (read_energies(tmp_path / f"{name}.edr") for name in ("nvt", "npt"))
    np.testing.assert_allclose(npt["LJ (SR)"][0], nvt["LJ (SR)"][-1], rtol=1e-5)  # a .gro would have rounded it

    steps = 20000 if "gpu" in backend else 600
    production = stage("md", tmp_path / "npt.gro", NPT | {"nsteps": steps, "nstxout-compressed": 50}, "-t", "npt.cpt")
    with start(*production, "-cpi", cwd=tmp_path) as process:
        await_line(process, " steps, ")
        process.terminate()
        process.communicate()
    assert (process.returncode, (tmp_path / "md.gro").exists()) == (1, False)
    mdmini(*production, "-cpi", cwd=tmp_path)
    gmx("convert-tpr", "-s", "md.tpr", "-extend", 0.1001, "-o", "longer.tpr", cwd=tmp_path)
    mdmini(*production, "-s", "longer.tpr", "-cpi", "md.cpt", "-append", "-c", "md.pdb", cwd=tmp_path)

    energies = read_energies(tmp_path / "md.edr")
    np.testing.assert_allclose(energies["Time"], 0.001 * np.arange(0, steps + 101, 10))
    assert np.abs(np.diff(energies["Conserved En."])).max() < 20
    table = gmx("energy", "-f", "md.edr", cwd=tmp_path, stdin="Temperature\n").stdout
    assert 280 < float(re.search(r"Temperature\s+([\d.]+)", table)[1]) < 330
    gmx("trjconv", "-s", "md.tpr", "-f", "md.xtc", "-pbc", "mol", "-o", "whole.xtc", cwd=tmp_path, stdin="0\n")
    gmx("rms", "-s", "md.tpr", "-f", "whole.xtc", "-n", "-xvg", "none", cwd=tmp_path, stdin="CHN\nCHN\n")
    deviation = np.loadtxt(tmp_path / "rmsd.xvg")
    np.testing.assert_allclose(deviation[:, 0], 0.001 * np.arange(0, steps + 101, 50), atol=1e-5)
    assert deviation[0, 1] < 0.002 < deviation[-1, 1] < 1

    run(sys.executable, ROOT / "scripts/plot.py", "md.edr", "-o", "md.svg", cwd=tmp_path)
    drawing = (tmp_path / "md.svg").read_text()
    for label in ("Temperature, K", "Pressure, bar", "Density, kg/m^3", "Conserved En., kJ/mol"):
        assert label in drawing
    assert f"mean {energies['Density'].mean():.6g}" in drawing
