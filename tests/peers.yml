# Some tests need a GROMACS newer than Debian's, and a PLUMED.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gromacs=2026.3=nompi_h*
  - plumed=2.9.2=*nompi*
