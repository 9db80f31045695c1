# One node over shared memory: fabricbench run --plan node-plan.yaml -o results
# Add --each-node to hold every node of an allocation against the others.
benchmarks:
  - latency --sizes 8,1M
  - bw --sizes 8,1M
  - allreduce --sizes 8,1M -T mpi_double
  - barrier
transport: shm
launches: 5
