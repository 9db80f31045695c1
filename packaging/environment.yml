# All that building, testing and running need: conda env create -f packaging/environment.yml
name: fabricbench
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - make
  - pkg-config
  - openmpi >=5
  - ucx
  - rdma-core
  - libhwloc
  - libxml2-devel
  - jansson
  - yaml
  - gnuplot
  - cmocka
  - bats-core
  - jq
