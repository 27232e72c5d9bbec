# All that mdl-frag is built with, for a machine where you are not root. docs/install.md has the commands.
name: mdl-frag
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=15
  - gxx=15
  - gfortran=15
  - sysroot_linux-64=2.28  # What is built then runs from RHEL 8 on.
  - binutils
  - cmake>=4
  - ninja
  - make
  - pkg-config
  - openmpi>=5
  - tbb-devel
  - libhwloc
  - fmt>=12
  - cli11
  - nlohmann_json
  - libboost-devel
  - elfutils
  - isl
  - xxhash
  - tomlplusplus
  - hdf5
  - python>=3.11
  - numpy
  - scipy
  - mpi4py
