# Everything that mpitcheck needs to build and run, for users without root:
#   conda env create --file environment.yml && conda activate mpitcheck && ./configure && make
# To test a library that is already on the machine, name it to configure with --with-mpi.
name: mpitcheck
channels:
  - conda-forge
  - nodefaults
dependencies:
  - autoconf
  - automake
  - libtool
  - make
  - pkg-config
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cli11
  - elfutils
  - fmt
  - libboost-devel
  - nlohmann_json
  - pugixml
  - tomlplusplus
  - mpich=5.0.2
  - libnetcdf=*=mpi_mpich*
  - jq
