# All that building and testing mdmini needs, for a machine without root. scripts/run.sh and scripts/test.sh install
# it into build/env where they cannot use apt.
name: mdmini
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.22
  - make
  - gxx_linux-64 13.*
  - fftw * nompi_*
  - fmt
  - libhwloc
  - openmpi
  # CUDA 12 runs on more drivers and GPUs than CUDA 13 does.
  - cuda-version 12.9
  - cuda-nvcc
  - cuda-nvtx-dev
  - cuda-profiler-api
  - libcufft-dev
  # For the tests
  - gtest
  - gromacs * nompi_h*
  - matplotlib-base
  - mdanalysis >=2.7
  - procps-ng
  - pyedr >=0.8
  - pytest
