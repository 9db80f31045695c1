# For gpu-node-plan.yaml on A100s with NVLink and PCIe 4. Put your own hardware's figures in.
rules:
  - {benchmark: gpu_matrix, size: 64M, limit: bandwidth >= 20 GB/s}
  - {benchmark: d2d_bw, size: 64M, limit: bandwidth >= 230 GB/s}
  - {benchmark: bw, size: 64M, transport: cuda_ipc, limit: bandwidth >= 200 GB/s}
  - {benchmark: gpu_churn, size: 1M, limit: latency <= 50 ms}
