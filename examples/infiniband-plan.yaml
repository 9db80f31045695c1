# A whole InfiniBand cluster, one rank on each node, and a launch for each active port.
benchmarks:
  - links --sizes 4M
  - bisection --sizes 1M
  - congestion
  - allreduce --sizes 8,25MB -T mpi_double
  - barrier
transport: rc
device: each
