# A whole InfiniBand cluster, one rank on each node. For several rails, list the devices:
#   device: [mlx5_0:1, mlx5_1:1]
benchmarks:
  - links --sizes 4M
  - bisection --sizes 1M
  - congestion
  - allreduce --sizes 8,25MB -T mpi_double
  - barrier
transport: rc
