# rattler-build build --recipe packaging/conda
context:
  version: 0.3.0

package:
  name: mdmini
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  script:
    # The package is for other machines' GPUs, so the targets are the portable set and not those of this one.
    - >
      cmake -S . -B conda-build ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" -DMDMINI_TESTS=OFF
      -DCMAKE_CUDA_ARCHITECTURES="${{ targets }}"
    - cmake --build conda-build --parallel "$CPU_COUNT"
    - cmake --install conda-build --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ compiler('cuda') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - make
  host:
    - cuda-version ${{ cuda_compiler_version }}.*
    - cuda-cudart-static
    - cuda-nvtx-dev
    - cuda-profiler-api
    - fftw * nompi_*
    - fmt
    - libcufft-dev
    - libhwloc
    - openmpi
  run: # for mdmini-plot
    - matplotlib-base
    - pyedr >=0.8

tests:
  - script:
      - mdmini -s "$PREFIX/share/mdmini/villin.tpr" -nsteps 10
      - mdmini -s "$PREFIX/share/mdmini/villin.tpr" -nsteps 10 -nb cpu -ntmpi 2 -deffnm ranks
      - mdmini-plot ener.edr

about:
  summary: A compact GPU molecular-dynamics engine for GROMACS run inputs
