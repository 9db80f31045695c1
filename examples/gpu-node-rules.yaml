# For gpu-node-plan.yaml on eight A100s with NVLink and PCIe 4. The limits between GPUs are untried: put your own hardware's figures in.
clean_counters: true
rules:
  - {benchmark: gpu_matrix, path: host, size: 64M, limit: bandwidth >= 20 GB/s}
  - {benchmark: gpu_matrix, path: peer, size: 64M, limit: bandwidth >= 230 GB/s}
  - {benchmark: gpu_matrix, path: peer, size: 64M, where: {direction: both}, limit: bandwidth >= 400 GB/s}
  - {benchmark: gpu_matrix, path: same-gpu, size: 64M, limit: bandwidth >= 500 GB/s}
  - {benchmark: gpu_concurrent, path: host, size: 64M, limit: bandwidth >= 10 GB/s}
  - {benchmark: gpu_concurrent, path: all-to-all, size: 64M, limit: bandwidth >= 180 GB/s}
  - {benchmark: gpu_load_latency, path: peer, limit: latency <= 2 us}
  - {benchmark: d2d_bw, size: 64M, limit: bandwidth >= 230 GB/s}
  - {benchmark: bw, size: 64M, transport: cuda_ipc, limit: bandwidth >= 200 GB/s}
  - {benchmark: gpu_churn, size: 1M, limit: latency <= 50 ms}
