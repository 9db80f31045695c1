# What `--plan upgrade` measures with --api nccl, and what `tune` then holds a winner against. The sizes
# lie in the ranges of NCCL's three protocols.
benchmarks:
  - sendrecv
  - bcast
  - allreduce
  - reduce_scatter
  - allgather
  - alltoall
flags: -m 1K,64K,1M,16M
timeout: 60s
