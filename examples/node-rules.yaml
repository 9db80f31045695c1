# For node-plan.yaml. The limits are loose: any healthy server of recent years meets them.
transport: shm
rules:
  - {benchmark: latency, size: 8, limit: latency <= 1.5 us}
  - {benchmark: bw, size: 1M, limit: bandwidth >= 2 GB/s}
  - {benchmark: allreduce, size: 8, limit: latency <= 5 us}
  - {benchmark: barrier, limit: latency <= 5 us}
