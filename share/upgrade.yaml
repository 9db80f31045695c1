# What `gate --plan upgrade` measures, and what `tune` holds a winner against. The sizes lie on both
# sides of the usual changes of protocol.
benchmarks:
  - latency
  - bw
  - bibw
  - overlap
  - put_latency
  - put_bw
  - get_latency
  - barrier
  - bcast
  - allreduce
  - allgather
  - alltoall
flags: -m 8,1K,8K,64K,256K,1M
timeout: 30s
