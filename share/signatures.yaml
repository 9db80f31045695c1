# What failed MPI and NCCL jobs print, and what follows from it. `fabricbench doctor --log`, `run` and `soak` read this table.
# A site adds its own in a file of the same form, named by FABRICBENCH_SIGNATURES or --signatures.
# A line belongs to the first signature that matches it, so the more exact ones come first.
#
# A signature has `cause` only if the message itself states the cause. A library's own count, guess or advice does not.
# In any doubt, it has `means` and `possible`.
#
#   cause        why the job failed
#   means        instead of cause: what the message shows, and no more
#   possible     with means: causes, each with the check that tells it from the others
#   remedy       what to do; needed unless there is `possible`
#   source       where the texts were found: a project and its files in some release, or a public thread
#   prints       one or more texts, any of which matches; "..." stands for anything
#   top_frame    instead of prints: texts for the frame of the first backtrace where the fault is, as OBJECT(FUNCTION)
#   beside       texts of which that line, or that backtrace, must hold one too
#   unless       texts of which it must hold none
#   with         texts of which one must be somewhere in the log
#   without      texts of which none may be
#   role         cause or symptom, as above; warning, after which the job goes on; or echo of something earlier
#   fatal_with   for a warning: a text that, anywhere in the log, makes it a symptom
#   may_follow   true if other failures bring it about too; after one of those it is an echo
#   last_resort  true if it says little; it is an echo wherever the log shows something more exact
#   general      true for a sign that many failures share, such as a signal; it is listed after the others
#   any_level    true to match the info and debug lines of UCX and NCCL too, as a site's signatures always do
#   kind         crash, hang or corrupt, where the text shows that
#   notes        texts, each with a sentence that is added if a matching line holds it
signatures:
  # Crashes with a known backtrace
  - name: shmget-getenv-race
    source: "UCX sys.c"
    prints: ["ucs_sysv_shmget_format_error", "ucs_sysv_shmget_error_check"]
    with: "getenv"
    kind: crash
    means: "UCX crashed in getenv as it worded an error of shmget."
    possible:
      "Another thread changed the environment at that moment": "It comes and goes, and stops once setenv is called only before MPI_Init."
      "The environment's memory was overwritten": "Run under AddressSanitizer. To avoid shmget's error itself, check ipcs -l or set UCX_TLS=^sysv."
  - name: worker-shared-by-threads
    source: "UCX ucp_worker.c, ucp_worker.h"
    prints: ["Assertion ...worker->inprogress", "Assertion ...ucs_async_check_owner_thread"]
    kind: crash
    means: "A UCP worker was entered while it was already in use."
    possible:
      "Two threads share a worker that was made for one": "The job passes with one thread, or with MPI_THREAD_MULTIPLE on a UCX built with --enable-mt."
      "A callback progresses its own worker": "The backtrace has ucp_worker_progress twice."
  - name: julia-signal
    source: "UCX debug.c"
    prints: "Caught signal 11"
    with: ["libjulia", "jl_gc_", "_jl_invoke", "jl_apply_generic"]
    without: ["libmpi.so", "libucp.so", "ucp_", "MPI_"]
    may_follow: true
    kind: crash
    means: "UCX's handler caught a segmentation fault in a Julia process."
    possible:
      "Julia raised it on purpose, to stop its threads": "The job passes with UCX_ERROR_SIGNALS=SIGILL,SIGBUS,SIGFPE."
      "It is a real crash": "With that setting, Julia prints its own backtrace."
  - name: cuda-async-memory-type
    source: "UCX debug.c, global_opts.c; glibc libc.so"
    prints: ["Caught signal 11", "SIGSEGV", "Segmentation fault"]
    with: ["cudaMallocAsync", "cuMemAllocAsync", "CudaAsync", "pool=ASYNC", "cuda-async", "memory.gpu.pool...ASYNC"]
    kind: crash
    means: "A program that uses CUDA's async allocator got a segmentation fault."
    possible:
      "UCX 1.11.2 or 1.12.0 took that memory for host memory": "Read ucx_info -v, and try UCX_MEMTYPE_CACHE=n. fb_gpu_churn shows the fault."
      "The crash has nothing to do with the allocator": "It stays when the buffers come from cudaMalloc."
  - name: device-memory-as-host
    source: "UCX ucp_am.c, mm_ep.c, dt.h etc."
    prints: ["ucp_dt_pack", "ucp_dt_unpack", "ucp_dt_contig_pack", "uct_am_short_fill_data", "uct_mm_ep_am_short",
      "ucs_memcpy_relaxed", "_ep_am_short", "ucp_memcpy_pack", "ucp_memcpy_unpack", "ucp_eager_only_handler",
      "uct_mm_ep_am_bcopy", "ucp_tag_pack_eager"]
    with: ["__memmove_", "__memcpy_", "invalid permissions for mapped object", "Invalid permissions", "libc.so.6+0x",
      "libc.so.6(+0x"]
    without: ["Assertion ", "Fatal: ", "Signal: Aborted"]
    kind: crash
    means: "UCX crashed as it copied a buffer with the CPU."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: mpi-not-gpu-aware
    source: "Open MPI btl_vader.h, op_avx.h, btl_tcp2.c etc.; MPICH mpir_gpu_util.h, mpir_typerep.h, mpir_coll.h etc."
    prints: ["opal_convertor_pack", "opal_convertor_unpack", "mca_btl_vader_sendi", "mca_btl_sm_sendi",
      "non_overlap_copy_content_same_ddt", "ompi_op_avx", "ompi_op_base_", "mca_btl_vader.so", "mca_btl_self",
      "mca_pml_ob1_send_request_start", "MPIR_Localcopy", "MPIR_Typerep_pack", "ompi_coll_base_allreduce",
      "ompi_datatype_sndrcv", "NBC_Progress", "MPIR_Reduce_local", "MPIDI_POSIX_", "ompi_osc_sm_", "mca_coll_han",
      "mca_coll_sm_"]
    with: ["Invalid permissions", "invalid permissions for mapped object"]
    kind: crash
    means: "The MPI touched a buffer that is closed to the CPU."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "The buffer is read-only, or the count runs past its end": "Look the failing address up in /proc/PID/maps."
  - name: oshmem-int-cswap
    source: "a run of Open MPI 4.1.4; glibc libc.so"
    top_frame: ["liboshmem", "mca_atomic_ucx"]
    with: "stack smashing detected"
    kind: crash
    means: "A function of Open MPI's OpenSHMEM found its stack overwritten."
    possible:
      "The 32-bit compare-and-swap of Open MPI up to 4.1.4": "The job passes with shmem_long_cswap, or a later Open MPI."
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
  - name: oshmem-stack-smashed
    source: "glibc libc.so"
    prints: "stack smashing detected"
    with: ["oshrun", "shmemrun", "liboshmem"]
    may_follow: true
    general: true
    kind: crash
    means: "A function in an OpenSHMEM job found its stack overwritten."
    possible:
      "The 32-bit compare-and-swap of Open MPI up to 4.1.4": "The job passes with shmem_long_cswap, or a later Open MPI."
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
  - name: oshmem-exit-crash
    source: "UCX debug.c"
    prints: "Caught signal 11 (Segmentation fault: address not mapped to object at address 0x"
    with: ["oshrun noticed that process rank", "shmemrun noticed that process rank"]
    without: ["==== backtrace", "*** Process received signal ***", "fabricbench: crash:"]
    may_follow: true
    kind: crash
    means: "An OpenSHMEM program crashed and left no backtrace."
    possible:
      "Open MPI 4.1's memory hooks crashed at exit": "The program had finished its work, and passes with --mca memory ^patcher."
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
  - name: cuda-free-hang
    source: "UCX cudamem.h"
    prints: ["ucm_cuMemFree", "ucm_cudaFree"]
    means: "A thread is inside cudaFree."
    possible:
      "cudaFree waits for a stream that waits for MPI": "The job passes when all transfers finish before the free."
      "The thread was only passing through": "A second backtrace shows it elsewhere."

  # GPUs
  - name: cuda-sticky-error
    source: "CUDA libcudart.so, cuda.h; HIP libamdhip64.so"
    prints: ["unspecified launch failure", "CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure",
      "an illegal memory access was encountered", "CUDA_ERROR_ILLEGAL_ADDRESS", "cudaErrorIllegalAddress",
      "device-side assert triggered", "CUDA error: misaligned address", "an illegal instruction was encountered",
      "hipErrorIllegalAddress", "Cuda failure...misaligned address"]
    means: "A kernel faulted on the GPU. Every later CUDA call repeats the error, so the call that reports it need not be at fault."
    possible:
      "A kernel used a bad pointer or index": "Run under compute-sanitizer, or with CUDA_LAUNCH_BLOCKING=1."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
  - name: cuda-no-device
    source: "CUDA libcudart.so, cuda.h; PyTorch libc10_cuda.so, libtorch_cuda.so, libtorch_cpu.so; NCCL cudawrap.cc; HIP libamdhip64.so; nccl-tests util.cu; fabricbench cuda_driver.c, cuda_device.c"
    prints: ["CUDA driver version is insufficient", "no CUDA-capable device is detected", "invalid device ordinal",
      "no NVIDIA driver here", "NVIDIA driver finds no GPU", "system has unsupported display driver",
      "forward compatibility was attempted on non supported HW", "CUDA driver is a stub library",
      "CUDA Driver version found is...Minimum requirement", "CUDA_ERROR_NO_DEVICE",
      "The NVIDIA driver on your system is too old", "ProcessGroupNCCL is only supported with GPUs",
      "Found no NVIDIA driver", "No CUDA GPUs are available", "CUDA_ERROR_INVALID_DEVICE",
      "cudaErrorInsufficientDriver", "hipErrorNoDevice", "API call is not supported in the installed CUDA driver",
      "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "Invalid number of GPUs: ... requested but only"]
    means: "CUDA has no GPU that this rank can use."
    possible:
      "The driver is absent, too old, or not that of its libraries": "nvidia-smi fails in the job, or shows a CUDA version below the program's."
      "The GPUs are hidden from the job": "Print CUDA_VISIBLE_DEVICES and nvidia-smi -L in each rank."
      "The rank chose a GPU beyond those that it sees": "Compare the ranks a node with the GPUs a node."
  - name: cuda-fabric-manager
    source: "CUDA libcudart.so, cuda.h"
    prints: ["system not yet initialized", "CUDA_ERROR_SYSTEM_NOT_READY", "cudaErrorSystemNotReady"]
    means: "CUDA reports that the system is not ready."
    possible:
      "The Fabric Manager is not running, or is not of the driver's version": "Run systemctl status nvidia-fabricmanager."
      "NVLink's fabric has not come up": "Read the Fabric state in nvidia-smi -q."
  - name: cuda-not-initialized
    source: "CUDA libcudart.so, cuda.h; PyTorch __init__.py"
    prints: ["Cuda failure...initialization error", "CUDA failure...initialization error",
      "CUDA error: initialization error", "CUDA_ERROR_NOT_INITIALIZED", "Cannot re-initialize CUDA in forked"]
    means: "CUDA could not start in this process."
    possible:
      "The process was forked after CUDA was used": "The job passes when workers are started with spawn."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
  - name: cuda-wrong-architecture
    source: "CUDA libcudart.so, cuda.h; HIP libamdhip64.so; NCCL enqueue.cc"
    prints: ["no kernel image is available for execution", "invalid device function",
      "the provided PTX was compiled with an unsupported toolchain", "hipErrorNoBinaryForGpu", "named symbol not found",
      "device kernel image is invalid", "a PTX JIT compilation failed", "CUDA_ERROR_NO_BINARY_FOR_GPU",
      "FP8 reduction support begins with"]
    unless: ["cuMemGetAddressRange", "cuPointerGetAttribute"]
    means: "CUDA could not load or find a kernel."
    possible:
      "The code was not built for this GPU": "Compare cuobjdump --list-elf with the GPU's compute capability."
      "The toolkit is newer than the driver": "Compare nvcc --version with nvidia-smi."
  - name: cuda-out-of-memory
    source: "CUDA libcudart.so, cuda.h; PyTorch libc10_cuda.so; HIP libamdhip64.so"
    prints: ["Cuda failure...out of memory", "CUDA failure...out of memory", "CUDA out of memory",
      "CUDA error: out of memory", "CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation",
      "cuMemAlloc...out of memory", "cudaMalloc...out of memory", "hipErrorOutOfMemory", "cuMemCreate...out of memory"]
    means: "CUDA refused an allocation."
    possible:
      "The GPU is full": "Watch nvidia-smi during the job, for other processes and for ranks that share a GPU."
      "Pinned host memory or address space ran out, and not the GPU's": "nvidia-smi shows free memory. Check ulimit -v and -l, and the limits of WSL or a virtual machine."
  - name: cuda-device-busy
    source: "CUDA libcudart.so"
    prints: "CUDA-capable device(s) is/are busy or unavailable"
    means: "CUDA would not open the GPU."
    possible:
      "It is in exclusive mode, and another process has it": "Read the compute mode and the processes in nvidia-smi."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
  - name: gpu-hardware-error
    source: "CUDA libcudart.so, cuda.h; NVML pynvml.py"
    prints: ["uncorrectable ECC error", "uncorrectable NVLink error", "GPU is lost",
      "Invalid access of peer GPU memory over nvlink", "CUDA_ERROR_ECC_UNCORRECTABLE"]
    means: "The driver reports a fault of a GPU or of NVLink."
    possible:
      "The GPU or one of its links has failed": "Look for Xid lines in dmesg, and read the ECC and NVLink counters in nvidia-smi."
      "A peer's memory went away while it was in use": "Look for a rank that ended earlier."
  - name: gpu-hidden-from-peer
    source: "NCCL nvmlwrap.cc"
    prints: "nvmlDeviceGetHandleByPciBusId...failed: Not Found"
    means: "NCCL could not look up another rank's GPU."
    possible:
      "The ranks cannot see each other's GPUs": "Run nvidia-smi -L in each rank. In Slurm, try --gpus-per-node with --gpu-bind=none."
      "Two nodes have one host name, and are taken for one": "Compare hostname on the nodes, or set NCCL_HOSTID."
  - name: nvml-failed
    source: "NCCL nvmlwrap.cc, linux.cc, nvmlwrap.h; Slurm gpu_nvml.c"
    prints: ["nvmlInit...failed", "Failed to open libnvidia-ml.so", "Failed to initialize NVML",
      "nvmlDeviceGet...() failed", "NVML failure '"]
    may_follow: true
    means: "A call of the driver's management library (NVML) failed."
    possible:
      "The library is missing, a stub, or not of the driver's version": "nvidia-smi fails in the job too. Look for stubs in LD_LIBRARY_PATH."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
      "This platform lacks the call, as WSL and Jetson do": "nvidia-smi works, and the line says Not Supported."
  - name: multi-node-nvlink
    source: "NCCL mnnvl.cc; UCX cuda_ipc_md.c"
    prints: ["MNNVL...is available but not working", "multi-node NVLINK support is requested but not supported"]
    means: "NVLink between nodes could not be used."
    possible:
      "Its memory exchange service (IMEX) is not running": "Run nvidia-imex-ctl -N."
      "The job has no IMEX channel": "List /dev/nvidia-caps-imex-channels in the job. NCCL_MNNVL_ENABLE=0 does without."
  - name: cuda-no-peer
    source: "Open MPI help-mpi-common-cuda.txt, common_cuda.c; CUDA libcudart.so; NCCL net.cc, paths.cc, p2p.cc; UCX cuda_ipc_cache.c"
    prints: ["cuIpcOpenMemHandle...failed", "peer access is not supported between these two devices",
      "cuIpcOpenMemHandle failed", "failed to peer with device", "peer mapping resources exhausted",
      "failed to open ipc mem handle", "The call to cuIpcOpenMemHandle failed", "peer access is not supported",
      "P2P is disabled between NVLINK connected GPUs", "mapping of buffer object failed",
      "failed to open CUDA IPC handle", "Cuda failure...peer access", "The call to cuIpcOpenEventHandle failed",
      "The call to cuIpcGetEventHandle failed"]
    unless: "shm.cc:"
    means: "A rank could not map another's memory through CUDA."
    possible:
      "The ranks cannot see each other's GPUs": "Run nvidia-smi -L in each rank. In Slurm, try --gpus-per-node with --gpu-bind=none."
      "The GPUs have no peer path": "Read nvidia-smi topo -p2p r. The job passes with NCCL_P2P_DISABLE=1 or UCX_TLS=^cuda_ipc."
      "The host, container or virtual machine does not support NCCL's cuMem allocations": "The job passes with NCCL_CUMEM_HOST_ENABLE=0, or with NCCL_CUMEM_ENABLE=0."
      "The buffer was freed, or belongs to another context": "The job passes with UCX_CUDA_IPC_CACHE=n, or with the GPU chosen before MPI_Init."
  - name: cuda-ipc-handle
    source: "NCCL p2p.cc; Open MPI common_cuda.c"
    prints: ["cuIpcGetMemHandle...failed", "cudaIpcGetMemHandle failed", "failed to get CUDA IPC handle"]
    means: "CUDA would not share a buffer with another process."
    possible:
      "It comes from a pool or the async allocator": "The job passes with cudaMalloc."
      "This platform has no CUDA IPC": "CUDA's simpleIPC sample fails too. Do without: UCX_TLS=^cuda_ipc, or NCCL_P2P_DISABLE=1."
  - name: rocm-ipc-handle
    source: "RCCL p2p.cc; UCX rocm_ipc_md.c"
    prints: ["hipIpcGetMemHandle failed", "Failed to create ipc for"]
    may_follow: true
    means: "ROCm would not share a buffer with another process."
    possible:
      "The driver and the runtime share memory in different ways": "The job passes with HSA_ENABLE_IPC_MODE_LEGACY=0 or 1."
      "That kind of memory cannot be shared": "The job passes with hipMalloc."
  - name: nccl-older-than-gpu
    source: "NCCL enqueue.cc"
    prints: "exceeds device/fn maxSharedMem"
    fatal_with: ["Cuda failure", "CUDA failure", "unhandled cuda error"]
    role: warning
    any_level: true
    means: "NCCL's kernels want more shared memory than this GPU gives them."
    possible:
      "This NCCL is older than the GPU": "Run nccl-tests with the newest one."
      "The failure has another reason": "It stays with the newest NCCL."
  - name: nccl-gpu-allocation
    source: "NCCL alloc.h"
    prints: ["Failed to CUDA calloc", "Failed to CUDA malloc"]
    may_follow: true
    means: "NCCL could not allocate GPU memory."
    possible:
      "The GPU is full": "Watch nvidia-smi during the job, for other processes and for ranks that share a GPU."
      "CUDA was already in error": "An earlier NCCL WARN line gives a reason other than memory."
  - name: cuda-host-memory
    source: "NCCL alloc.h, doca_gpunetio.cpp; Open MPI help-mpi-common-cuda.txt, common_cuda.c; CUDA libcudart.so"
    prints: ["Failed to CUDA host alloc", "The call to cuMemHostRegister", "cuMemHostRegister...failed",
      "cudaHostRegister...failed", "requested memory range is already mapped"]
    may_follow: true
    means: "CUDA would not pin host memory."
    possible:
      "The range is pinned already, by another library": "CUDA's error says already mapped."
      "The node or the virtual machine allows no more": "The job passes with smaller buffers or fewer ranks."
      "The GPU was chosen too late, or another one is current on this thread": "Call cudaSetDevice and cudaFree(0) before MPI_Init, and on each thread that communicates."
  - name: cuda-library-missing
    source: "Open MPI help-mpi-common-cuda.txt"
    prints: "The library attempted to open the following supporting CUDA libraries"
    role: warning
    means: "This Open MPI was built with CUDA, and the node has no driver. Host buffers still work."
    remedy: "On a node with no GPU, pass --mca opal_warn_on_missing_libcuda 0. Otherwise put libcuda.so.1 on the library path."
  - name: nccl-driver-library
    source: "NCCL cudawrap.cc"
    prints: ["Failed to find CUDA library", "Failed to load CUDA missing symbol"]
    may_follow: true
    means: "NCCL could not load the driver's library."
    possible:
      "libcuda.so is not on the library path": "Run ldconfig -p in the job, and set NCCL_CUDA_PATH."
      "The driver is too old for this NCCL": "The line names a missing symbol."
  - name: rccl-node-setup
    source: "RCCL init.cc"
    prints: ["Missing \"iommu=pt\" from kernel command line", "Missing \"HSA_FORCE_FINE_GRAIN_PCIE=1\"",
      "NUMA auto balancing enabled"]
    role: warning
    means: "The node lacks a setting that RCCL wants, which can slow it down or hang it."
    remedy: "Make the setting that the line names."
  - name: cuda-no-context
    source: "UCX cuda_iface.h, cuda_copy_ep.c, cuda_iface.c etc.; Open MPI help-mpi-common-cuda.txt, help-accelerator-cuda.txt; CUDA libcudart.so, cuda.h"
    prints: ["UCX ERROR...context is destroyed", "attempt to perform cuda memcpy without active context",
      "UCX ERROR...invalid resource handle", "UCX ERROR cuCtxGetDevice", "no cuda context bound to calling thread",
      "failed to query cuda context", "The call to cuCtxGetCurrent", "invalid device context",
      "CUDA_ERROR_INVALID_CONTEXT", "cuMemGetAddressRange...not found", "The call to cuMemGetAddressRange failed",
      "The call to cuCtxGetDevice"]
    means: "A CUDA call found no context, or the wrong one."
    possible:
      "The GPU was chosen too late, or another one is current on this thread": "Call cudaSetDevice and cudaFree(0) before MPI_Init, and on each thread that communicates."
      "The context was destroyed before MPI_Finalize": "The error comes at exit, or after cudaDeviceReset."
      "A fault in this release of UCX": "Repeat with the newest one."
  - name: gdrcopy
    source: "UCX gdr_copy_md.c, gdr_copy_ep.c; NCCL gdrwrap.cc, gdrwrap.h"
    prints: ["gdr_pin_buffer failed", "GPU memory pin failed", "gdr_map failed", "failed to open gdr copy",
      "could not open gdr copy", "gdr_copy_from_mapping failed", "gdr_pin_buffer(...failed", "gdr_map(...failed",
      "gdr_copy_to_mapping failed", "gdr_copy_to_bar failed", "gdr_copy_from_bar failed", "gdr_get_info failed",
      "GDRCOPY failure", "gdr_pin_buffer_v2(...failed"]
    means: "GDRCopy could not map or copy GPU memory."
    possible:
      "Its driver is absent or of another version": "gdrcopy_sanity fails too. UCX_TLS=^gdr_copy does without."
      "This kind of memory cannot be pinned": "The job passes with cudaMalloc."
      "The GPU's BAR is full": "Read BAR1 in nvidia-smi -q during the job."
  - name: gpu-memory-registration
    source: "UCX ucp_mm.c, gga_mlx5.c, rc_mlx5_common.c"
    prints: ["ibv_reg_mr(...failed: Bad address", "ibv_reg_mr(...failed: Invalid argument",
      "ibv_exp_reg_mr(...failed: Bad address", "failed to register address...(cuda)",
      "failed to register address...(rocm)", "failed to register address...mem_type bit 0x2",
      "ibv_exp_reg_mr(...failed: Invalid argument", "failed to register address...mem_type bit 0x8"]
    with: ["mem_type bit 0x2", "(cuda) length", "(rocm) length", "(cuda-managed) length", "mem_type bit 0x8"]
    means: "The adapter could not register GPU memory."
    possible:
      "GPUDirect's peer-memory module is not loaded": "Look for nvidia_peermem in lsmod. UCX_IB_GPU_DIRECT_RDMA=no does without."
      "The GPU's BAR is too small": "Small buffers pass. Read BAR1 in nvidia-smi -q."
      "This kind of memory cannot be registered": "The job passes with cudaMalloc."
  - name: mpi-built-without-gpu
    source: "Open MPI help-mpi-runtime.txt; sstsimulator/sst-core#895"
    prints: ["The user requested CUDA support with the",
      "GPU_SUPPORT_ENABLED is requested, but GTL library is not linked"]
    cause: "GPU support was asked for, but the MPI in this process was built or linked without it."
    remedy: "Use a build with GPU support. With Cray MPICH, load the craype-accel module and link again."
  - name: gpudirect-missing
    source: "UCX ib_md.c, cuda_copy_md.c; NCCL gin.cc; Open MPI help-mpi-btl-openib.txt; aws-ofi-nccl platform-aws.cpp"
    prints: ["Couldn't enable GPUDirect RDMA", "Peermem is not supported, and device",
      "dmabuf support requested but not found", "You requested to run with CUDA GPU Direct RDMA support",
      "GDR disabled on GDR-supported instance type"]
    means: "GPUDirect RDMA was asked for, and was not found."
    possible:
      "No peer-memory module is loaded": "Look for nvidia_peermem in lsmod."
      "This GPU, kernel or build does not support it": "ib_write_bw --use_cuda fails too."
  - name: ucx-no-gpu-transport
    source: "UCX proto_reconfig.c, proto_common.c, select.c etc."
    prints: ["cannot find remote protocol for...cuda", "cannot find remote protocol for...rocm",
      "no copy across memory types transport", "Unsupported memory type", "could not find a protocol for...cuda",
      "could not find a protocol for...rocm", "No zero-copy protocol found for"]
    means: "UCX found no way to move this memory."
    possible:
      "UCX was built without GPU support": "ucx_info -d lists no cuda_copy or rocm_copy."
      "UCX_TLS leaves the GPU's transports out": "The job passes with UCX_TLS unset."
      "A fault in this release of UCX": "Repeat with the newest one."

  # fabricbench's and OSU's own messages
  - name: corrupt-data
    source: "fabricbench contents.c, barrier.c"
    prints: ["wrong data at size", "wrong order in the barrier"]
    kind: corrupt
    means: "Data arrived wrong. The line names the ranks, the offset and the bytes."
    possible:
      "A fault in the MPI or in a transport": "It recurs on other nodes, and goes with another --transport."
      "Bad memory, a bad adapter or a bad link": "It stays with one node or pair. Read the port counters."
  - name: osu-validation
    source: "OSU osu_allgather.c"
    prints: "DATA VALIDATION ERROR"
    general: true
    kind: corrupt
    means: "One of OSU's benchmarks found wrong data."
    possible:
      "Its MPI_CHAR sums overflowed, and nothing is wrong": "It passes with -T mpi_int."
      "The data is wrong": "fabricbench fails too, and names the place."
  - name: transport-missing
    source: "fabricbench transport_select.c, selection.c"
    prints: ["error: transport '...' is not available", "error: device '...' is not available",
      "error: --transport: '...' is not a transport"]
    cause: "UCX finds no such transport or device on this node."
    remedy: "Choose from what the line lists, or install UCX's IB or CUDA module. fabricbench doctor shows what works."
  - name: wrong-transport
    source: "fabricbench route.c"
    prints: ["error: --transport ... was asked for, but", "error: --device ... was asked for, but"]
    cause: "The data went another way than the one asked for, so no figure was taken."
    remedy: "Follow the advice in the line."
  - name: wrong-ucx
    source: "fabricbench libraries.c, describe.c"
    prints: ["UCX from ... was asked for, but", "two UCX installations are mixed", "it runs on another UCX"]
    cause: "The ranks did not all load the UCX that was meant."
    remedy: "Check that the prefix exists on every node, and take other installations out of LD_LIBRARY_PATH."

  # Memory and limits
  - name: memlock-create-queue
    source: "UCX ib_iface.c, ib_mlx5.c, ib_md.c etc.; Open MPI help-mpi-btl-openib.txt"
    prints: ["failed to create...QP...Cannot allocate memory", "ibv_create_qp...Cannot allocate memory",
      "ibv_create_srq(...Cannot allocate memory", "mlx5dv_devx_umem_reg(...Cannot allocate memory",
      "mlx5dv_devx_alloc_uar(...Cannot allocate memory", "mlx5dv_create_cq(...Cannot allocate memory",
      "failed to initialize while trying to create an internal queue", "ibv_create_cq...Cannot allocate memory",
      "failed to create qp...Cannot allocate memory"]
    means: "The adapter's driver had no memory for a queue."
    possible:
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The adapter has run out of queues": "The job passes with fewer ranks a node, or with dc."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: nccl-completion-queue
    source: "NCCL checks.h; Open MPI help-oob-ud.txt"
    prints: ["Call to ibv_create_cq failed", "to create a completion queue (CQ)"]
    means: "The adapter would not make a completion queue."
    possible:
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: locked-memory
    source: "Open MPI help-mpi-btl-openib.txt, btl_openib.c, help-oob-ud.txt; UCX ib_log.c; rdma-core init.c"
    prints: ["max locked memory (ulimit -l)", "failed to initialize while trying to allocate some locked memory",
      "RLIMIT_MEMLOCK is", "The OpenFabrics (openib) BTL failed to register memory", "init-fail-no-mem",
      "Failed to register memory region (MR)", "Please set max locked memory"]
    means: "Memory could not be pinned for the adapter, or the library warns that it may not be."
    possible:
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "More is pinned than the adapter or the node can hold": "ulimit -l is unlimited, and smaller buffers pass."
  - name: registration-no-memory
    source: "UCX ib_md.c, rc_mlx5_common.c; aws-ofi-nccl nccl_ofi_cm_resources.cpp"
    prints: ["ibv_reg_mr...Cannot allocate memory", "ibv_exp_reg_mr(...Cannot allocate memory",
      "Unable to register memory...Cannot allocate memory", "ibv_reg_dmabuf_mr...Cannot allocate memory"]
    without: ["max locked memory (ulimit -l)", "RLIMIT_MEMLOCK is"]
    means: "A buffer could not be pinned for the adapter."
    possible:
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The buffers are too large or too many": "Smaller ones pass. Check NCCL_BUFFSIZE and vm.max_map_count."
      "It is GPU memory, and GPUDirect is not working": "Look for nvidia_peermem in lsmod, and compare BAR1 in nvidia-smi -q with the buffers."
  - name: huge-pages-and-fork
    source: "UCX ib_md.c"
    prints: "Please set environment variable RDMAV_HUGEPAGES_SAFE"
    means: "A registration failed in a process that uses huge pages."
    possible:
      "Verbs guards against fork with small pages": "The job passes with RDMAV_HUGEPAGES_SAFE=1 or UCX_IB_FORK_INIT=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: memory-registration
    source: "UCX gga_mlx5.c, rc_mlx5_common.c, stubs.c; perftest perftest_resources.c; NCCL checks.h; Open MPI help-mtl-ofi.txt"
    prints: ["ibv_reg_mr(...failed", "ibv_exp_reg_mr(...failed", "Call to ibv_reg_mr...failed", "Couldn't allocate MR",
      "Call to ibv_reg_dmabuf_mr failed", "ibv_reg_dmabuf_mr(...failed", "Open MPI failed to register your buffer",
      "failed to create mr", "Failed to create MR"]
    may_follow: true
    means: "The adapter could not register a buffer."
    possible:
      "It is GPU memory, and GPUDirect is not working": "Look for nvidia_peermem in lsmod, and compare BAR1 in nvidia-smi -q with the buffers."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The buffer is read-only, unmapped, or shorter than its count": "Look its address up in /proc/PID/maps."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: open-files
    source: "UCX sock.c; glibc libc.so"
    prints: ["max open files limit (ulimit -n)", "Too many open files"]
    cause: "The process reached its limit on open files."
    remedy: "Raise ulimit -n. If the entries in /proc/PID/fd grow without end, something leaks them."
  - name: thread-limit
    source: "Open MPI tm_thread_pool.c, btl_openib_mca.c, error_strings.c; UCX sys.c; NCCL checks.h; bash"
    prints: ["pthread_create...Resource temporarily unavailable", "pthread_create() failed", "Thread creation failed",
      "fork: Resource temporarily unavailable", "fork: retry:", "limit on number of children a process can have"]
    may_follow: true
    means: "A thread or a process could not be started."
    possible:
      "The limit on their number is reached": "Check ulimit -u, and pids.max in the job's cgroup."
      "There is no room for another stack": "Check ulimit -v and -s."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: sysv-forbidden
    source: "UCX sys.c, mm_sysv.c"
    prints: ["shmget(size=...Operation not permitted", "shmat(shmid=...failed"]
    may_follow: true
    means: "A System V segment could not be made or attached."
    possible:
      "Huge pages need a right that the job lacks": "The job passes with UCX_SYSV_HUGETLB_MODE=n."
      "The ranks are in separate namespaces, as in separate containers": "Compare ls -l /proc/self/ns between two ranks of the node."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: sysv-exhausted
    source: "UCX sys.c"
    prints: "shmget(size=...failed"
    means: "A System V segment could not be made."
    possible:
      "The kernel's limit on their number or size is reached": "Compare ipcs -u with ipcs -l. UCX_TLS=^sysv does without."
      "Memory or huge pages have run out": "Read /proc/meminfo during the job."
  - name: dev-shm-full
    source: "Open MPI help-opal-shmem-mmap.txt, osc_rdma_component.c, coll_sm_component.c; UCX mm_posix.c"
    prints: ["Not enough memory to write total of", "not enough space for /dev/shm", "not enough space for /tmp",
      "It appears as if there is not enough space for", "/ target full", "/dev/shm...No space left on device",
      "shared memory...No space left on device"]
    unless: ["No such file", "Permission denied", "Operation not permitted", "Too many open files"]
    cause: "The file system that holds the shared-memory files, normally /dev/shm, has no room for this one."
    remedy: "Free or enlarge it (docker run --shm-size), or ask for less shared memory."
  - name: bus-error
    source: "PyTorch __init__.py; Open MPI stacktrace.c, help-orterun.txt; UCX debug.c; public logs of Intel MPI"
    prints: ["Bus error: nonexistent physical address", "Signal: Bus error (7)", "Signal 7 (SIGBUS) received",
      "KILLED BY SIGNAL: 7 (Bus error)", "exited on signal 7 (Bus error)", "exitcode: -7", "exitcode : -7"]
    without: ["invalid address alignment", "Invalid address alignment"]
    kind: crash
    means: "A rank touched mapped memory with nothing behind it."
    possible:
      "/dev/shm is too small or full": "Run df /dev/shm inside the job. In Docker, raise --shm-size."
      "A mapped file changed, as when a program is rebuilt while it runs": "Compare the files' times with the job's."
      "XPMEM lost a peer's pages": "The job passes with UCX_TLS=^xpmem."
  - name: nccl-shm-apart
    source: "NCCL linux.cc, checks.h"
    prints: ["Error while attaching to shared memory segment", "Call to shm_open failed",
      "Error: Could not map /dev/shm/nccl", "unlink shared memory...failed"]
    unless: "Permission denied"
    may_follow: true
    means: "A rank could not open a segment in /dev/shm."
    possible:
      "The ranks' containers do not share /dev/shm": "A file made there by one rank is absent for the other."
      "systemd removed it at a logout": "Look for RemoveIPC in logind.conf."
      "The host, container or virtual machine does not support NCCL's cuMem allocations": "The job passes with NCCL_CUMEM_HOST_ENABLE=0, or with NCCL_CUMEM_ENABLE=0."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: nccl-shm-not-made
    source: "NCCL linux.cc, checks.h"
    prints: ["Error while creating shared memory segment", "failed to extend /dev/shm", "posix_fallocate failed",
      "Call to posix_fallocate failed", "Error: failed to extend"]
    unless: "Permission denied"
    may_follow: true
    means: "NCCL could not make a segment in /dev/shm."
    possible:
      "/dev/shm is too small or full": "Run df /dev/shm inside the job. In Docker, raise --shm-size."
      "The job may not write there": "Make a file in /dev/shm from the job."
      "The limit on open files is reached": "Compare ulimit -n with the entries in /proc/PID/fd."
  - name: shared-memory-forbidden
    source: "Open MPI help-opal-shmem-mmap.txt"
    prints: "A system call failed during shared memory initialization"
    with: "Permission denied (errno 13)"
    means: "Open MPI may not open its shared-memory file."
    possible:
      "Another user's job left one of that name": "Read the owner of the file that the message names."
      "The folder is closed to this user": "Make a file there from the job."
  - name: shared-memory-file-gone
    source: "Open MPI help-opal-shmem-mmap.txt"
    prints: "A system call failed during shared memory initialization"
    with: "System call: unlink(2)"
    may_follow: true
    means: "Open MPI could not remove its shared-memory file."
    possible:
      "A harmless race at exit": "The program had finished, and it stops with TMPDIR=/tmp."
      "Something else cleans that folder": "Look for an epilog, or RemoveIPC in logind.conf."
  - name: shared-memory-file
    source: "Open MPI help-mpi-btl-smcuda.txt, help-opal-shmem-mmap.txt, help-btl-vader.txt etc.; UCX mm_posix.c; NCCL linux.cc, shm.h; PMIx help-pmix-util.txt; MPICH errnames.txt; fabricbench raw.c"
    prints: ["A system call failed during shared memory initialization", "shm_open(file_name=...failed",
      "failed to create shared memory file", "could not stat shared memory device",
      "A system call failed during vader shared memory", "A system call failed during sm BTL",
      "An attempt was made to open a shared memory backing file", "/ sys call fail", "Unable to allocate shared memory",
      "unable to open a shared memory object", "shm_open...Permission denied", "cannot get ... bytes of shared memory"]
    may_follow: true
    means: "A shared-memory file could not be made or opened."
    possible:
      "Its folder is missing, full or closed to the job": "Make a file in /dev/shm and in TMPDIR from the job."
      "The ranks are in separate namespaces, as in separate containers": "Compare ls -l /proc/self/ns between two ranks of the node."
      "Something removed the file": "Look for an epilog, or RemoveIPC in logind.conf."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: disk-full
    source: "glibc libc.so"
    prints: ["No space left on device", "Disk quota exceeded"]
    unless: ["ibv_", "mlx5dv_", "rdma_", "efadv_"]
    may_follow: true
    means: "A call failed for lack of space or quota."
    possible:
      "A file system is full": "Run df, df -i and quota for TMPDIR, /dev/shm and the output folder, on that node."
      "A table of the kernel or of a device is full": "df shows room, and the failed call is not about a file."
  - name: symmetric-heap
    source: "Open MPI help-oshmem-sshmem.txt, memheap_base_select.c"
    prints: ["\"sshmem\" framework failed to", "Failed to setup base segment address"]
    may_follow: true
    means: "OpenSHMEM could not map its symmetric heap."
    possible:
      "It is larger than the free memory": "The job passes with a lower SHMEM_SYMMETRIC_HEAP_SIZE."
      "Its address is taken": "The job passes with another --mca sshmem."
  - name: session-folder
    source: "Open MPI help-opal-util.txt, help-orte-runtime.txt, ess_base_std_orted.c etc.; Slurm setup.c; PRRTE ess_base_std_prted.c"
    prints: ["orte_session_dir failed", "PMIx has detected a temporary directory name that results",
      "is on the list of prohibited locations", "system's restriction for Unix's socket's",
      "unable to obtain the username in order to create a path", "/ mkdir-failed", "call to mkdir was unable to create",
      "unable to set a directory to the desired mode", "Unix socket path...is too long", "prte_session_dir failed",
      "session_dir.c at line", "shmem: mmap: an error occurred while determining whether or not"]
    may_follow: true
    means: "The launcher could not make or use its session folder."
    possible:
      "TMPDIR is missing, full, not writable or too long": "The job passes with TMPDIR=/tmp."
      "Another job or user has a folder of that name": "Read its owner, or give each job its own TMPDIR."
  - name: session-on-shared-disk
    source: "Open MPI help-opal-shmem-mmap.txt; PRRTE help-prte-runtime.txt"
    prints: ["shared memory backing file in a directory that appears to be mounted on a", "/ mmap on nfs",
      "head of the session directory tree"]
    role: warning
    means: "The MPI keeps its shared-memory files on a network file system, which is slow and can fail."
    remedy: "Set TMPDIR to a local folder."
  - name: ucx-table-not-grown
    source: "UCX sys.c"
    prints: "UCX ERROR mremap(oldptr="
    role: warning
    means: "UCX could not grow a small table of its own in place. This does not show that memory has run out."
    remedy: "If the job fails, look for another error. Otherwise update UCX."
  - name: address-space
    source: "glibc ld.so, libc.so; UCX libperf.c, status.c; Open MPI errcode.c, btl_openib_proc.c; Slurm tls.c; GCC libstdc++.so; PRRTE prte_dt_print_fns.c; MPICH errnames.txt; fabricbench memory.c, watchdog.c"
    prints: ["cannot allocate a buffer of", "failed to map segment from shared object", "Cannot allocate memory",
      "cannot allocate memory", "cannot start the watchdog thread", "out of memory for", "UCX ERROR failed to allocate",
      "failed: Out of memory", "std::bad_alloc", "MPI_ERR_NO_MEM", "MemoryError", "Failed to malloc",
      "Out of memory, error stack"]
    unless: ["ibv_", "mlx5dv_", "rdma_", "efadv_"]
    last_resort: true
    means: "An allocation failed."
    possible:
      "A limit on the process is reached": "Check ulimit -v and vm.max_map_count in the job."
      "The node or the job has too little memory": "Watch free during the job, or use smaller sizes."
      "The size is wrong, as after an overflow": "Read the size in the line or in a debugger."
  - name: peer-namespace
    source: "UCX mm_posix.c"
    prints: ["open(file_name=/proc/...Permission denied", "open(file_name=/proc/...Operation not permitted"]
    means: "UCX may not open a peer's shared memory through /proc."
    possible:
      "The ranks are in separate user namespaces": "Compare ls -l /proc/self/ns/user between ranks. UCX_POSIX_USE_PROC_LINK=n avoids /proc."
      "The program is not dumpable": "Look for setuid bits, and run getcap on it."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: peer-memory-unreachable
    source: "UCX mm_posix.c"
    prints: "open(file_name=/proc/...failed"
    may_follow: true
    means: "UCX could not find a peer's shared memory."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The ranks are in separate PID namespaces": "The job passes with UCX_POSIX_USE_PROC_LINK=n."
  - name: scratch-not-writable
    source: "glibc libc.so"
    prints: "Read-only file system"
    last_resort: true
    means: "A write went to a read-only file system."
    possible:
      "It is mounted so, as most of a container is": "Find the path in /proc/mounts, and point TMPDIR and the output elsewhere."
      "The kernel made it so after errors": "Read dmesg."
  - name: cma-absent
    source: "Open MPI btl_vader_get.c, cma.h"
    prints: ["Read -1, expected ..., errno = 38", "process_vm_readv...Function not implemented"]
    means: "Cross-memory attach is not implemented here. Open MPI may go on without it."
    possible:
      "The kernel or the sandbox lacks a call that the job needs": "The job passes with UCX_TLS=^cma, or --mca btl_vader_single_copy_mechanism none."
      "The job failed for another reason": "It still fails with that setting."
  - name: cma-peer-gone
    source: "UCX cma_ep.c; Open MPI btl_vader_get.c"
    prints: ["process_vm_readv(...No such process", "process_vm_writev(...No such process",
      "Read -1, expected ..., errno = 3"]
    may_follow: true
    means: "The kernel found no process to copy from."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The ranks are in separate namespaces, as in separate containers": "Compare ls -l /proc/self/ns between two ranks of the node."
  - name: cma-bad-address
    source: "Open MPI cma.h, btl_vader_get.c"
    prints: ["process_vm_readv...Bad address", "process_vm_writev...Bad address", "Read -1, expected ..., errno = 14"]
    means: "The kernel could not copy a buffer between two ranks."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: cma-forbidden
    source: "UCX cma_ep.c; firemodels/fds#5853"
    prints: ["process_vm_readv(pid=...returned -1", "process_vm_writev(pid=...returned -1",
      "process_vm_readv...Operation not permitted", "process_vm_writev...Operation not permitted",
      "Cannot read from remote process"]
    unless: "Cannot allocate memory"
    means: "A copy between two processes failed."
    possible:
      "The ptrace scope forbids it": "Read kernel.yama.ptrace_scope. UCX_TLS=^cma does without."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: cma-forbidden-in-open-mpi
    source: "Open MPI btl_vader_get.c"
    prints: "Read -1, expected ..., errno = 1"
    unless: "errno = 12"
    last_resort: true
    means: "Open MPI was refused cross-memory attach, and may have gone on without it."
    possible:
      "A container or the ptrace scope forbids a copy that the job needs": "The job passes with --mca btl_vader_single_copy_mechanism none (in Open MPI 5, --mca smsc ^cma)."
      "The job failed for another reason": "It still fails with that setting."
  - name: kernel-copy-module
    source: "Open MPI help-btl-vader.txt; UCX knem_md.c"
    prints: ["Could not open the KNEM device file", "failed to open the /dev/knem device",
      "Could not generate an xpmem segment id", "CMA support is not available",
      "CMA is not available due to different user namespaces", "Linux kernel CMA support was requested via the",
      "Linux kernel knem support was requested via the", "KNEM ABI mismatch"]
    role: warning
    means: "A way to copy between processes through the kernel cannot be used here. Shared memory goes on without it, more slowly for large messages."
    remedy: "Load the module and open its device to users, or leave it out: UCX_TLS=^knem, or --mca btl_vader_single_copy_mechanism none."
  - name: knem-failed
    source: "UCX knem_md.c, knem_ep.c"
    prints: ["KNEM inline copy failed", "KNEM failed to create region", "KNEM create region failed"]
    may_follow: true
    means: "KNEM could not copy or pin a buffer. UCX_TLS=^knem does without it."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: xpmem-failed
    source: "UCX mm_xpmem.c"
    prints: ["failed to attach xpmem apid", "xpmem_get(segid=...failed",
      "xpmem failed to register process address space"]
    may_follow: true
    means: "XPMEM could not map a peer's memory."
    possible:
      "The module does not fit the kernel or the library": "Read dmesg. The job passes with UCX_TLS=^xpmem."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."

  # UCX: settings and transports
  - name: ucx-tls-unknown
    source: "UCX ucp_context.c"
    prints: ["transport '...' is not available", "transports ... are not available"]
    fatal_with: ["no usable transports", "no active messages transport to", "PML ucx cannot be selected",
      "UCX ERROR...no ... transport to", "No components were able to be opened in the pml",
      "ucx function returned with failed status", "Destination is unreachable", "Failed to create UCP worker"]
    role: warning
    means: "UCX_TLS names a transport that UCX does not have here. UCX goes on with the rest, if there is any."
    possible:
      "The name is mistyped": "Compare it with the names that the line lists."
      "This build lacks it": "Read the configure line in ucx_info -v."
      "It has no working device on this node": "Run ibv_devinfo or nvidia-smi in the job."
  - name: ucx-device-unknown
    source: "UCX ucp_context.c"
    prints: ["network device '...' is not available", "network devices ... are not available"]
    fatal_with: ["no usable transports", "no active messages transport to", "PML ucx cannot be selected",
      "UCX ERROR...no ... transport to", "No components were able to be opened in the pml",
      "ucx function returned with failed status", "Destination is unreachable", "Failed to create UCP worker"]
    role: warning
    means: "UCX_NET_DEVICES names a device that UCX does not have here. UCX goes on with the rest, if there is any."
    possible:
      "The name is mistyped": "Compare it with the names that the line lists."
      "The port is down, or hidden from the job": "Run ibv_devinfo in the job."
      "This build lacks verbs": "ibv_devinfo lists it, and ucx_info -d does not."
  - name: ucx-unused-setting
    source: "UCX parser.c"
    prints: ["unused env variable", "unused environment variable"]
    role: warning
    means: "A UCX_* setting is mistyped or belongs to another version. It had no effect."
    remedy: "Look it up in ucx_info -c."
  - name: ucx-older-than-built-for
    source: "UCX ucp_context.c"
    prints: ["UCP API version is incompatible", "UCP version is incompatible"]
    role: warning
    means: "An older UCX was loaded than the one that the MPI was built against."
    remedy: "Fix the library path, unless you chose that version."
  - name: ucx-no-transport
    source: "UCX ucp_context.c, libperf.c, perftest_run.c"
    prints: ["no usable transports/devices", "UCX ERROR Cannot use ", "Failed to run test: No such device"]
    may_follow: true
    means: "UCX has no transport that it can use."
    possible:
      "UCX_TLS and UCX_NET_DEVICES leave none": "The job passes with both unset."
      "The device or UCX's module for it is missing": "Run ucx_info -d in the job."
  - name: ucx-bad-setting
    source: "UCX ucp_context.c, mm_iface.c, parser.c etc."
    prints: ["Invalid value for ...: '...'. Expected", "UCX_...value must be greater than 0", "UCX_...must be > 0",
      "The TLs list is empty", "must be >= TX segment size", "Invalid allocation method", "UCX_...must be larger than",
      "The device lists are empty", "both GID_INDEX and ROCE_SUBNET_LIST", "The MM FIFO size must be"]
    beside: "UCX ERROR"
    cause: "A UCX_* setting has a value that this version does not take."
    remedy: "Mend the setting that the line names. ucx_info -cf describes each."
  - name: ucx-zero-bandwidth
    source: "UCX address.c"
    prints: "failed to unpack address, invalid bandwidth 0.00"
    means: "UCX read a speed of zero in a peer's address."
    possible:
      "A device reports no speed, as a virtual one may": "Find it in ucx_info -d, and leave it out of UCX_NET_DEVICES."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
  - name: ucx-peers-differ
    source: "UCX ucp_ep.c, address.c, wireup.c etc.; Open MPI pml_ucx.c"
    prints: ["failed to unpack address", "unsupported sa_data version",
      "incompatible client server connection establishment protocol", "failed to unpack remote key",
      "failed to unpack rendezvous remote key", "endpoint reconfiguration not supported",
      "got software atomic request while device atomics are selected",
      "asymmetric endpoint configuration is not supported", "no remote ep address for lane",
      "ucp_ep_create...Invalid parameter", "failed to parse address: number of",
      "asymmetric endpoint configuration not supported"]
    may_follow: true
    means: "UCX could not use what its peer sent, or chose other lanes than its peer."
    possible:
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
      "The nodes have different adapters": "Compare ucx_info -d, and name like ports in UCX_NET_DEVICES."
      "A fault in this release of UCX": "Repeat with the newest one."
  - name: ucx-mixed-install
    source: "glibc ld.so"
    prints: ["libucc.so...undefined symbol: uc", "ucx/libuc...undefined symbol: uc", "libucp.so...undefined symbol: uc",
      "libuct.so...undefined symbol: uc", "libucs.so...undefined symbol: uc"]
    means: "A library needs a function of UCX that the loaded UCX lacks."
    possible:
      "Libraries of two installations are mixed": "Run ldd on the library that the line names."
      "It was built for a newer UCX": "Compare ucx_info -v with the version that it needs."
  - name: ucx-unknown-link-speed
    source: "UCX ib_iface.c"
    prints: ["Invalid active_speed on", "Invalid active_width on"]
    may_follow: true
    means: "UCX does not know the port's speed or width."
    possible:
      "The adapter is newer than this UCX": "Repeat with the newest one."
      "The driver reports a wrong value": "Read ibv_devinfo -v, and leave that port out of UCX_NET_DEVICES."
  - name: ucx-module-unlinked
    source: "glibc ld.so"
    prints: "ucx/libuc...undefined symbol"
    means: "One of UCX's modules needs a function that no loaded library has."
    possible:
      "CUDA, ROCm or libibverbs is older than UCX was built for": "ldd -r on the module lists that library, and the symbol as undefined."
      "The module was not linked to that library": "ldd does not list it."
  - name: ucx-too-many-devices
    source: "UCX ucp_context.c, ucp_worker.c, gdaki.c"
    prints: ["exceeded transports/devices limit", "too many ep configurations", "too many rkey configurations",
      "exceeded maximal number of", "too many components:"]
    means: "A table of UCX's is full."
    possible:
      "The node has more devices than UCX has room for": "The job passes with a few named in UCX_NET_DEVICES."
      "A fault in this release of UCX": "Repeat with the newest one."
  - name: ucx-memory-hooks
    source: "Open MPI common_ucx.c, help-rcache-base.txt; UCX rcache.c"
    prints: ["UCX is unable to handle VM_UNMAP event", "failed to install UCM event handler",
      "rcache failed to install UCM event handler", "attempted to use the \"leave pinned\" MPI feature"]
    role: warning
    means: "UCX could not watch for freed memory, usually as another library hooked the same calls first. Registrations are then not cached, or may go stale."
    remedy: "Pass --mca opal_common_ucx_opal_mem_hooks 1, or update UCX and Open MPI."
  - name: ucx-no-threads
    source: "Open MPI pml_ucx.c, coll_ucc_module.c; UCX ucp_worker.c, mm_iface.c"
    prints: ["UCP worker does not support MPI_THREAD_MULTIPLE",
      "multi-threaded worker is requested, but library is built without", "does not support multi-threaded worker",
      "UCC library doesn't support MPI_THREAD_MULTIPLE"]
    role: warning
    means: "MPI_THREAD_MULTIPLE was asked for, but this UCX was built without threads, so the MPI cannot use it."
    remedy: "Build UCX with --enable-mt, or ask for a lower level."
  - name: efa-fork
    source: "libfabric efa_fork_support.c"
    prints: "Libfabric EFA provider is operating in a condition"
    cause: "The process forked while libfabric's EFA provider was in use, which then ends the job."
    remedy: "Set FI_EFA_FORK_SAFE=1 or RDMAV_FORK_SAFE=1."
  - name: fork-after-registration
    source: "Open MPI help-opal-runtime.txt, help-mpi-runtime.txt; UCX ib_md.c"
    prints: ["ibv_fork_init() was disabled or failed, yet a fork()", "involving a call to the \"fork()\" system call",
      "/ mpi_init:warn-fork"]
    role: warning
    means: "The process forked while it had memory registered with an adapter, which can corrupt data on older kernels."
    remedy: "Avoid fork and system() after MPI_Init, or set UCX_IB_FORK_INIT=yes."
  - name: ucx-window-noise
    source: "Open MPI osc_ucx_component.c"
    prints: "OSC UCX component priority set inside component query failed"
    role: warning
    means: "Open MPI's one-sided component for UCX found no suitable transport, and stood aside. Another takes its place."
    remedy: "Pass --mca osc ^ucx to silence it."
  - name: tcp-backlog
    source: "UCX tcp_ep.c"
    prints: "try to increase \"net.core.somaxconn\""
    may_follow: true
    means: "A TCP connection of UCX's was reset."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "More ranks connected at once than the kernel queues": "Look for listen overflows in netstat -s, and raise net.core.somaxconn."
  - name: ucx-misaligned-atomic
    source: "UCX amo_send.c"
    prints: "atomic variable must be naturally aligned"
    cause: "An atomic operation was aimed at an address that is not a multiple of its size."
    remedy: "Align the window or the variable, and check the displacement."
  - name: ucx-api-misuse
    source: "UCX ucp_context.h, ucp_rkey.h, ucp_ep.c etc."
    prints: ["were not set for ucp_init()", "cannot use a remote key on a different endpoint",
      "UCX ERROR ep ... has already been closed", "active message header length...is greater than",
      "mismatched memory handle [buffer", "UCX ERROR the parameter ... must not be NULL"]
    may_follow: true
    means: "UCP was called in a way that it does not allow. The line says how."
    possible:
      "The program or a library above UCX makes a wrong call": "Stop there with UCX_LOG_LEVEL_TRIGGER=error, and read the backtrace."
      "The MPI was built for another UCX": "Compare ucx_info -v with ldd of the MPI."
  - name: ucx-small-atomics
    source: "UCX amo_send.c"
    prints: "invalid atomic operation datatype"
    means: "UCX was given an atomic operation on a type that it does not take."
    possible:
      "Open MPI 4 passed on a type narrower than 4 bytes": "The job passes with -T mpi_int, or Open MPI 5."
      "The program calls UCP with such a type": "The backtrace has no frame of the MPI."
  - name: ucx-interface-unreadable
    source: "UCX netlink.c, tcp_iface.c, sys.c"
    prints: ["UCX ERROR scandir(...failed", "UCX ERROR opendir(...failed", "failed to create netlink socket",
      "failed to get boot id", "UCX ERROR failed to get interface index", "failed to bind netlink socket",
      "failed to send netlink message", "received error response from netlink"]
    may_follow: true
    means: "UCX could not read a device's details from the kernel."
    possible:
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
      "An interface has gone, or is of a kind that UCX does not know": "The job passes with one named in UCX_NET_DEVICES."
  - name: ucx-needs-ud
    source: "UCX select.c, wireup_ep.c"
    prints: ["no auxiliary transport to", "no supported sockaddr auxiliary transports"]
    means: "UCX found no transport with which to set a connection up."
    possible:
      "UCX_TLS leaves ud and tcp out": "The job passes with UCX_TLS unset."
      "The two ports are on different networks, or of different link layers": "Compare ibv_devinfo on both nodes, and name like ports in UCX_NET_DEVICES or NCCL_IB_HCA."
  - name: ucx-device-not-enabled
    source: "UCX wireup_cm.c"
    prints: "is not enabled, enable it in UCX_NET_DEVICES"
    may_follow: true
    means: "The connection's IP address belongs to a device that UCX does not use."
    possible:
      "UCX_NET_DEVICES leaves it out": "The job passes with that unset."
      "UCX has no transport for it": "ucx_info -d does not list it. Use another address."
  - name: ucx-unreachable
    source: "UCX select.c, ucp_rkey.h"
    prints: ["no active messages transport to", "no remote registered memory access transport to",
      "no remote allocated memory access transport to", "UCX ERROR...no ... transport to",
      "remote memory is unreachable", "No transports selected to"]
    may_follow: true
    means: "No transport that UCX may use reaches that peer. The line says why each was ruled out."
    notes:
      "self/memory": "self only reaches the process itself."
      "sysv/memory - Destination is unreachable": "Shared memory does not reach it: the peer is on another node, or in another container."
      "tcp/": "tcp was ruled out on the interfaces that the line names; both ends need one of the same address family, with a route."
      "rc_verbs/": "rc was ruled out; both ends need an active port on the same subnet, with the same link layer and partition key."
      "no peer failure handler": "Some transports cannot report a peer's failure, which the program asked for; add tcp, rc or dc."
      "no am bcopy": "Some transports, such as cma and cuda_copy, only copy memory and cannot carry messages."
      "Unsupported operation": "The two ends have no transport in common."
      "no route to": "No route: this node's routing table does not lead from that device to the peer's address."
      "subnet local": "The two ports are on different subnets. For routed RoCE, set UCX_IB_ROCE_LOCAL_SUBNET=n."
      "pkey": "The two ports are not full members of one partition."
      "pid_ns local": "The ranks are in separate PID namespaces."
    possible:
      "UCX_TLS or UCX_NET_DEVICES leaves out the one that would": "The job passes with both unset."
      "The two ports are on different networks, or of different link layers": "Compare ibv_devinfo on both nodes, and name like ports in UCX_NET_DEVICES or NCCL_IB_HCA."
      "One node's UCX lacks the transport or its device": "Compare ucx_info -d on both nodes."
      "A fault in this release of UCX": "Repeat with the newest one."

  # InfiniBand and RoCE
  - name: gid-unreadable
    source: "UCX ib_device.c, stubs.c, rdmacm_cm.c"
    prints: ["ibv_query_gid(...failed", "ibv_query_port(...failed", "ibv_query_device(...failed"]
    means: "UCX could not query an adapter."
    possible:
      "It is one that is not meant for MPI, such as a cloud machine's Ethernet": "The job passes with the right port in UCX_NET_DEVICES."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
      "A fault in this release of UCX": "Repeat with the newest one."
  - name: roce-gid
    source: "UCX ib_device.c, rc_iface.c, ud_iface.c etc.; NCCL ibvwrap.cc, connect.cc; perftest perftest_communication.c, perftest_resources.c, atomic_bw.c; Open MPI help-mpi-btl-openib.txt, btl_openib_connect_udcm.c"
    prints: ["ibv_create_ah(...failed", "Call to ibv_modify_qp failed...Network is unreachable",
      "Call to ibv_modify_qp failed...No such device", "Call to ibv_modify_qp failed...Connection timed out",
      "Call to ibv_modify_qp failed...No data available", "Call to ibv_modify_qp failed...Invalid argument",
      "invalid gid[", "failed to find a gid which matches", "Failed to modify QP...to RTR", "error modifying QP to RTR",
      "Failed to modify UD QP to RTR", "ibv_modify_qp failed...Cannot assign requested address",
      "ncclIbRoceGetVersionNum", "tried to use a GID index that was too large", "error modifing QP to RTR",
      "Failed to create AH", "Unable to create AH", "Unable to Connect the HCA's through the link",
      "ibv_modify_qp failed...Network is unreachable", "ibv_modify_qp failed...Connection timed out", "Invalid gid[",
      "Invalid GID[", "failed to parse gid type", "Failed to modify UMR QP to RTR"]
    means: "The adapter could not address its peer."
    possible:
      "On RoCE, the GID index is wrong": "Choose a routable one from show_gids, try it with ib_write_bw -x, and set UCX_IB_GID_INDEX or NCCL_IB_GID_INDEX."
      "The two ports are on different networks, or of different link layers": "Compare ibv_devinfo on both nodes, and name like ports in UCX_NET_DEVICES or NCCL_IB_HCA."
      "The GID has no network interface here, as in a container": "Run show_gids inside the job."
  - name: mixed-link-layers
    source: "NCCL init.cc, connect.cc, net_ib.cc; Open MPI help-mpi-btl-openib.txt; MPICH errnames.txt"
    prints: ["Attempted to merge incompatible devices", "Attempted to connect incompatible devices",
      "device is incompatible with the local", "Detected mixed local Net device counts",
      "two different OpenFabrics transport types", "receive queue configuration for the OpenFabrics devices",
      "OFI has a different number of nics", "Detected mixed local CollNet device counts",
      "Can't merge net devices with different link_layer", "Local mergedDev...has a different number of devices"]
    means: "The ranks' adapters do not match."
    possible:
      "InfiniBand and RoCE ports are mixed": "Read link_layer in ibv_devinfo, and name like ports in NCCL_IB_HCA or UCX_NET_DEVICES."
      "A node has fewer working adapters": "Compare ibstat on the nodes."
  - name: partition-key
    source: "UCX ib_iface.c"
    prints: ["there is no valid pkey to use on", "unable to find specified pkey", "requested pkey ... is invalid",
      "Requested pkey ... is invalid"]
    means: "UCX found no partition key that it can use."
    possible:
      "UCX_IB_PKEY names one that the port lacks": "Compare it with /sys/class/infiniband/*/ports/*/pkeys."
      "The port is not a full member of any partition": "No key there has the bit 0x8000. Mend the subnet manager's partitions."
  - name: mlx5-driver-mismatch
    source: "UCX ib_mlx5_hw.c, ib_mlx5.c, ib_mlx5_dv.c etc.; glibc ld.so; rdma-core hns_roce_u_verbs.c"
    prints: ["Failed to get mlx5 QP information", "Failed to get mlx5 CQ information",
      "Failed to get mlx5 SRQ information", "mlx5 device parameters not suitable for transport", "invalid comp_mask",
      "DV failed to get mlx5 information", "mlx5dv_init_obj(...failed", "SRQ stride is not", "IBVERBS_...not found",
      "MLX5_1...not found", "Please make sure the installed libmlx5 version matches"]
    may_follow: true
    means: "The adapter's library or driver did not answer as UCX or the MPI expects."
    possible:
      "They were built for another version of it": "Run ldd -r on UCX's modules, or build UCX on this node."
      "The adapter lacks what the accelerated transports need": "The job passes with UCX_TLS=rc_verbs,ud_verbs,sm."
  - name: devx-failed
    source: "UCX ib_mlx5_dv.c, ib_mlx5.h, ib_mlx5.c etc."
    prints: ["mlx5dv_devx_obj_create(...failed", "mlx5dv_devx_obj_modify(...failed",
      "mlx5dv_devx_general_cmd(...failed", "mlx5dv_devx_alloc_uar(...failed",
      "mlx5dv_devx_create_event_channel() failed"]
    may_follow: true
    means: "The adapter refused a direct (DEVX) command."
    possible:
      "This firmware or virtual function does not allow it": "The job passes with UCX_IB_MLX5_DEVX=n."
      "On RoCE, the GID index is wrong": "Choose a routable one from show_gids, try it with ib_write_bw -x, and set UCX_IB_GID_INDEX or NCCL_IB_GID_INDEX."
      "The adapter has run out of a resource": "The job passes with fewer ranks a node."
  - name: queue-pair-refused
    source: "UCX ib_mlx5dv_md.c, dc_mlx5.c, ib_iface.c etc.; NCCL checks.h, connect.cc, doca_verbs_qp.cpp; Open MPI help-mpi-btl-openib-cpc-base.txt, help-oob-ud.txt; perftest perftest_resources.c; UCC tl_mlx5_ib.c; rdma-core qelr_verbs.c"
    prints: ["failed to create...QP TX wr", "Call to ibv_create_qp failed", "A process failed to create a queue pair",
      "ibv_create_cq(...failed", "ibv_create_srq(...failed", "Unable to create QP", "mlx5dv_create_qp failed",
      "failed to create UD QP", "failed to create RC QP", "failed to create DC", "failed to create SRD QP",
      "ibv_create_srq_ex(...failed", "mlx5dv_create_cq(...failed", "Couldn't create CQ", "Failed to create QP",
      "ibv_exp_create_dct", "failed to create DCI", "failed to create qp", "ibv_cmd_create_qp",
      "Failed to create a queue pair", "failed to create UMR QP", "failed to create UMR CQ",
      "cannot create verbs...with DEVX CQ"]
    may_follow: true
    means: "The adapter would not make a queue."
    notes:
      "mana_": "mana is Azure's accelerated Ethernet, which UCX cannot use: leave it out with UCX_TLS=self,sm,tcp."
    possible:
      "It does not support the sizes or features asked for": "The job passes on another adapter, or with lower UCX_RC_VERBS_TX_MIN_INLINE and UCX_UD_VERBS_TX_MIN_INLINE."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "Its queues are used up": "The job passes with fewer ranks a node."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: queue-pair-settings
    source: "UCX dc_mlx5.c, rc_iface.c, ud_iface.c etc.; NCCL ibvwrap.cc; rdma-core dr_send.c"
    prints: ["ibv_modify_qp(DCI,...failed", "error modifying DCT to", "error modifying QP to INIT",
      "error modifying QP to RTS", "UCX ERROR...Failed to modify UD QP to", "Call to ibv_modify_qp failed",
      "Failed to modify QP to INIT", "mlx5dv_devx_qp_modify(...failed"]
    unless: "to INIT on "
    may_follow: true
    means: "The adapter or its driver refused a queue's settings."
    possible:
      "On RoCE, the GID index is wrong": "Choose a routable one from show_gids, try it with ib_write_bw -x, and set UCX_IB_GID_INDEX or NCCL_IB_GID_INDEX."
      "It does not support that transport": "The job passes without it, as with UCX_TLS=^dc."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: rdma-device-closed
    source: "perftest perftest_resources.c, dm_memory.c, atomic_lat.c etc.; UCX ib_md.c; NCCL checks.h; Open MPI help-opal-common-verbs.txt"
    prints: ["ibv_open_device(...failed", "No IB devices found", "IB device ... not found",
      "Unable to find the Infiniband/RoCE device", "ibv_alloc_pd() failed", "Call to ibv_alloc_pd failed",
      "Call to ibv_get_device_list failed", "Failed to get IB devices list",
      "Open MPI failed to open an OpenFabrics device", "Did not detect devices", "Couldn't get context for the device"]
    may_follow: true
    means: "An RDMA device could not be found or opened."
    possible:
      "The node has none, or its driver is not loaded": "Run ibv_devinfo on the host."
      "The job may not open it": "Run ibv_devinfo in the job, and list /dev/infiniband."
      "libibverbs has no provider for it": "/sys/class/infiniband lists it, and ibv_devices does not."
  - name: nccl-no-adapter
    source: "NCCL init.cc"
    prints: "NET/IB : No device found"
    fatal_with: ["network IB not found", "Failed to initialize any NET plugin"]
    role: warning
    any_level: true
    means: "NCCL found no usable RDMA adapter, and can only use sockets between nodes."
    possible:
      "There is none, or its port is down": "Run ibv_devinfo on the host."
      "The container lacks the device or its libraries": "Run ibv_devinfo in the job."
      "NCCL_IB_HCA leaves it out": "NCCL finds it with that unset."
  - name: nccl-device-passed-over
    source: "NCCL checks.h, init.cc"
    prints: ["Call to ibv_open_device failed", "NET/IB : Unable to open device"]
    role: warning
    means: "NCCL could not open an adapter and passes it over, as in a container that was given only some of them."
    remedy: "If you need that one, check /dev/infiniband. Otherwise leave it out of NCCL_IB_HCA."
  - name: verbs-provider-missing
    source: "rdma-core dynamic_driver.c, init.c"
    prints: ["libibverbs: Warning: couldn't load driver", "libibverbs: Warning: no userspace device-specific driver",
      "libibverbs: Warning: couldn't open config directory",
      "libibverbs: Warning: Driver ... does not support the kernel ABI"]
    role: warning
    means: "libibverbs has no working provider for a device. That does no harm unless it is the one that you need."
    remedy: "Install the providers that match libibverbs (ibverbs-providers or rdma-core), in the container too."
  - name: connection-manager
    source: "UCX rdmacm_cm_ep.c, ucp_context.c, rdmacm_cm.c etc.; rdma-core cma.c; Open MPI help-mpi-btl-openib-cpc-rdmacm.txt; perftest perftest_communication.c"
    prints: ["none of the available components supports SOCKADDR_CM", "RDMA_CM_EVENT_UNREACHABLE",
      "RDMA_CM_EVENT_ADDR_ERROR", "RDMA_CM_EVENT_ROUTE_ERROR", "rdma_resolve_addr(...failed",
      "rdma_create_event_channel failed", "none of the available transports can listen",
      "cannot create listener: none of the available", "rdma_bind_addr(...failed", "rdma_create_id() failed",
      "The RDMA CM returned an event error", "Unexpected CM event", "rdma_listen(...failed",
      "Unable to perform rdma_client function", "rdma_connect(...failed", "RDMA_CM_EVENT_REJECTED",
      "rdma_resolve_route(...failed", "rdma_create_event_channel(...failed",
      "there are no UCT components with CM capability", "ib_cm_open_device() failed"]
    may_follow: true
    means: "An RDMA connection by IP address could not be made."
    possible:
      "The address is not that of an RDMA port": "rping fails with it too. Use the adapter's own, or UCX_SOCKADDR_TLS_PRIORITY=tcp."
      "No connection manager is allowed or loaded": "Look for rdma_ucm in lsmod, and unset UCX_TLS."
      "Nothing listens there": "Check that the server is up, on that port."
  - name: port-change
    source: "rdma-core enum_strs.c, acm.c; UCX ib_device.c"
    prints: ["client reregistration", "GID table change", "Got async event : port active",
      "IB Async event on...port active", "IB Async event on...LID change"]
    role: warning
    means: "The subnet manager restarted, or a port's address or state changed. Connections usually survive that."
    remedy: "If transfers then time out, read the subnet manager's log and look for a flapping link."
  - name: port-event
    source: "Open MPI btl_openib_async.c, help-mpi-btl-openib-cpc-rdmacm.txt, help-mpi-btl-openib.txt; NCCL net_ib.cc, common.cc; UCX ib_device.c; perftest perftest_parameters.c; rdma-core enum_strs.c"
    prints: ["IB Async event on...port error", "Got async event : port error", "Got async error event: port error",
      "async fatal event", "IB Async event on...device fatal", "local catastrophic error",
      "Port number ... state is Down", "IBV_EVENT_PORT_ERR", "IBV_EVENT_DEVICE_FATAL",
      "the device Open MPI was trying to use has been removed", "Couldn't set the link layer",
      "OpenFabrics stack has reported a network error event"]
    unless: ["async fatal event on QP", "async fatal event on CQ"]
    may_follow: true
    means: "An adapter reported that its port is down, or a fatal event."
    possible:
      "The link went down": "Read ibstat, and the link_downed counter at both ends."
      "The adapter or its firmware failed": "Read dmesg."
      "It is a port that the job does not use": "Compare its name with UCX_NET_DEVICES or NCCL_IB_HCA."
  - name: nccl-retries-exceeded
    source: "NCCL gin.cc, net_ib.cc"
    prints: ["Got completion...status=12 ", "Got completion...IBV_WC_RETRY_EXC_ERR", "Got completion...error 12"]
    may_follow: true
    means: "The adapter got no answer from the peer's."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "On RoCE, the GID index is wrong": "Choose a routable one from show_gids, try it with ib_write_bw -x, and set UCX_IB_GID_INDEX or NCCL_IB_GID_INDEX."
      "The two ports are on different networks, or of different link layers": "Compare ibv_devinfo on both nodes, and name like ports in UCX_NET_DEVICES or NCCL_IB_HCA."
      "A link is bad, congested or loses packets": "Read the port counters before and after ib_write_bw or fb_links on that pair."
  - name: nccl-remote-refused
    source: "NCCL gin.cc, net_ib.cc; rdma-core enum_strs.c"
    prints: ["Got completion...error 9,", "Got completion...status=9 ", "Got completion...IBV_WC_REM_INV_REQ_ERR",
      "Got completion...error 10,", "Got completion...status=10 ", "Got completion...IBV_WC_REM_ACCESS_ERR",
      "Got completion...error 11,", "Got completion...status=11 ", "Got completion...IBV_WC_REM_OP_ERR",
      "local access violation work queue error", "invalid request local work queue error"]
    may_follow: true
    means: "An adapter refused its peer's transfer."
    possible:
      "PCIe's access control (ACS) or the IOMMU blocks GPUDirect": "The job passes with NCCL_NET_GDR_LEVEL=LOC or UCX_IB_GPU_DIRECT_RDMA=no. Look for SrcValid+ in lspci -vvv."
      "The two ends differ in MTU": "Compare active_mtu in ibv_devinfo."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: nccl-gpudirect-fault
    source: "NCCL gin.cc, net_ib.cc; perftest perftest_resources.h"
    prints: ["Got completion...error 4,", "Got completion...status=4 ", "Got completion...IBV_WC_LOC_PROT_ERR",
      "Failed status 4:"]
    means: "The adapter was not allowed to reach a local buffer."
    possible:
      "PCIe's access control (ACS) or the IOMMU blocks GPUDirect": "The job passes with NCCL_NET_GDR_LEVEL=LOC or UCX_IB_GPU_DIRECT_RDMA=no. Look for SrcValid+ in lspci -vvv."
      "It is GPU memory, and GPUDirect is not working": "Look for nvidia_peermem in lsmod, and compare BAR1 in nvidia-smi -q with the buffers."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: transfer-length
    source: "UCX ib_mlx5_log.c; NCCL net_ib.cc, gin.cc, ibvwrap.cc; rdma-core enum_strs.c; perftest perftest_resources.h; Open MPI btl_openib_component.c"
    prints: ["Local length on mlx", "Local length error", "local length error", "Invalid request on mlx",
      "Got completion...error 1,", "Got completion...status=1 ", "IBV_WC_LOC_LEN_ERR", "Failed status 1:",
      "Failed status 9:", "remote invalid request error", "LOCAL LENGTH ERROR", "INVALID REQUEST ERROR"]
    may_follow: true
    means: "A packet did not fit what its receiver expected."
    possible:
      "The two ends differ in MTU": "Compare active_mtu in ibv_devinfo."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: receiver-not-ready
    source: "NCCL net_ib.cc, gin.cc, ibvwrap.cc; UCX ib_mlx5_log.c; Open MPI btl_openib_mca.c; perftest perftest_resources.h"
    prints: ["RNR retry count exceeded", "RNR retry counter exceeded", "\"receiver not ready\" retry count",
      "Got completion...error 13,", "Got completion...status=13 ", "IBV_WC_RNR_RETRY_EXC_ERR", "Failed status 13:"]
    may_follow: true
    means: "The peer had no receive buffer ready, again and again."
    possible:
      "It is stuck": "Take a backtrace of that rank."
      "It is sent more than it can take": "The job passes with fewer messages in flight."
  - name: link-timeout
    source: "UCX ud_ep.c, ib_mlx5_log.c, status.c; Open MPI help-mpi-btl-openib.txt, btl_openib_component.c; NCCL ibvwrap.cc, net_ib.cc; rdma-core enum_strs.c; perftest perftest_resources.h"
    prints: ["Transport retry count exceeded", "Endpoint timeout", "unhandled timeout error",
      "transport retry counter exceeded", "RETRY EXCEEDED ERROR",
      "The InfiniBand retry count between two MPI processes", "Failed status 12:", "UD endpoint...unhandled timeout",
      "/ pp retry exceeded", "IBV_WC_RETRY_EXC_ERR", "Got completion with error 12"]
    may_follow: true
    means: "A peer stopped answering."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "A link is bad, congested or loses packets": "Read the port counters before and after ib_write_bw or fb_links on that pair."
      "On RoCE, the GID index is wrong": "Choose a routable one from show_gids, try it with ib_write_bw -x, and set UCX_IB_GID_INDEX or NCCL_IB_GID_INDEX."
      "The peer made no MPI call for a long time": "The job passes with a higher UCX_UD_TIMEOUT or UCX_RC_TIMEOUT."
  - name: adapter-operation
    source: "UCX ib_mlx5_log.c; rdma-core enum_strs.c; Open MPI btl_openib_component.c; NCCL net_ib.cc, gin.cc; perftest perftest_resources.h"
    prints: ["Local QP operation on", "Local QP operation error", "local QP operation error", "Remote operation error",
      "Remote OP on", "remote operation error", "LOCAL QP OPERATION ERROR", "REMOTE OPERATION ERROR",
      "Got completion...error 2,", "Got completion...status=2 ", "Failed status 2:", "Failed status 11:"]
    may_follow: true
    means: "An adapter could not carry out a transfer."
    possible:
      "Its firmware or driver does not support the operation": "The job passes with UCX_TLS=rc_verbs,ud_verbs,sm."
      "PCIe's access control (ACS) or the IOMMU blocks GPUDirect": "The job passes with NCCL_NET_GDR_LEVEL=LOC or UCX_IB_GPU_DIRECT_RDMA=no. Look for SrcValid+ in lspci -vvv."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: stale-registration
    source: "UCX ib_mlx5_log.c; Open MPI btl_openib_component.c, help-rcache-base.txt; rdma-core enum_strs.c; perftest perftest_resources.h"
    prints: ["Remote access error", "Local protection error", "Remote access on mlx5", "Local protection on mlx5",
      "remote access error", "local protection error", "LOCAL PROTOCOL ERROR", "REMOTE ACCESS ERROR",
      "Failed status 10:", "intercepted a call to free memory that is still being used"]
    may_follow: true
    means: "The adapter was not allowed to reach a buffer."
    possible:
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
      "Its cached registration is stale": "The job passes with UCX_RCACHE_ENABLE=n."
      "PCIe's access control (ACS) or the IOMMU blocks GPUDirect": "The job passes with NCCL_NET_GDR_LEVEL=LOC or UCX_IB_GPU_DIRECT_RDMA=no. Look for SrcValid+ in lspci -vvv."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."

  # NCCL
  - name: nccl-duplicate-gpu
    source: "NCCL init.cc"
    prints: ["Duplicate GPU detected", "Multiple Ranks are using the same GPU"]
    cause: "Two ranks of one communicator are on the same GPU, as NCCL identifies it: by host and PCI address."
    remedy: "Start one rank for each GPU, and have each select its own by its local rank before it makes a communicator. MIG slices of one GPU count as one."
  - name: nccl-no-interface
    source: "NCCL bootstrap.cc, socket.cc, net_socket.cc etc.; PyTorch libtorch_cpu.so"
    prints: ["no socket interface found", "No usable listening interface found", "NET/Socket : no interface found",
      "No IP interface found", "Socket creation failed : Address family not supported", "verify NCCL_OOB_NET_IFNAME",
      "Unable to find address for:", "ifa != nullptr", "No interface found in the same subnet as remote address"]
    means: "NCCL, or PyTorch's Gloo, found no network interface to start on."
    possible:
      "NCCL_SOCKET_IFNAME or GLOO_SOCKET_IFNAME matches none on this node": "Compare it with ip addr."
      "None is up with an address of the right family": "Run ip addr in the job."
  - name: nccl-network-missing
    source: "aws-ofi-nccl nccl_ofi_net.cpp, nccl_ofi_net.c, nccl_ofi_rdma.cpp; NCCL net.cc"
    prints: ["Error: network ... not found", "Failed to initialize any NET plugin", "NET/OFI...initialization failed",
      "NET/OFI Couldn't find any optimal provider", "NET/OFI...Unable to find a protocol that worked",
      "NET/OFI No eligible providers", "NET/OFI Failed to initialize", "Network returned 0 device"]
    may_follow: true
    means: "A network of NCCL's, or its plugin, did not start. NCCL may go on with another."
    possible:
      "NCCL_NET names one that this node lacks": "The job passes with that unset."
      "The plugin or its libraries are missing": "NCCL_DEBUG=INFO shows what was loaded."
      "The job does not see the adapters": "Run ibv_devinfo or fi_info in the job."
  - name: nccl-nvls-exhausted
    source: "NCCL nvls.cc"
    prints: "Failed to bind NVLink SHARP (NVLS) Multicast memory...out of memory"
    may_follow: true
    means: "NVLink SHARP could not get memory. NCCL_NVLS_ENABLE=0 does without it."
    possible:
      "The NVSwitches' multicast groups are used up": "The job passes with fewer communicators."
      "The GPU is full": "Watch nvidia-smi during the job, for other processes and for ranks that share a GPU."
  - name: nccl-nvls
    source: "NCCL nvls.cc"
    prints: ["Failed to bind NVLink SHARP (NVLS) Multicast memory", "nvls.cc...NCCL WARN Cuda failure",
      "nvls.cc...NCCL WARN CUDA error"]
    may_follow: true
    means: "NVLink SHARP could not be set up. NCCL_NVLS_ENABLE=0 does without it."
    possible:
      "The Fabric Manager was restarted without a reset of the GPUs": "Read its log. The job passes after a reboot."
      "The driver or the virtual machine does not support it": "nccl-tests fails on a fresh node too."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-mismatch
    source: "NCCL bootstrap.cc, init.cc, net_ib.cc etc.; PyTorch libtorch_cpu.so"
    prints: ["Mismatched NCCL version detected", "mismatch in rank count from procs", "mismatch in info from procs",
      "ranks has already checked in", "collective mismatch error", "socketFinalizeAccept: wrong type",
      "Message truncated : received", "message truncated : receiving", "NCCL version mismatch with remote peer",
      "Detected mismatch between collectives on ranks", "Bootstrap Root : mismatch", "posted incorrect receive info",
      "Mismatched collective detected"]
    means: "A rank got something else from its peer than it expected."
    possible:
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
      "The ranks make different calls, or give different sizes": "Compare their lines under NCCL_DEBUG=INFO with NCCL_DEBUG_SUBSYS=COLL."
      "Two jobs share an address or a unique id": "The job passes alone, on another port."
  - name: nccl-bad-unique-id
    source: "NCCL socket.cc"
    prints: "is neither AF_INET"
    means: "NCCL was given an address that is not valid."
    possible:
      "The unique id did not reach every rank whole": "Print its bytes on each."
      "NCCL_SOCKET_IFNAME matches no interface": "Compare it with ip addr."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
  - name: nccl-proxy-socket
    source: "NCCL linux_ipcsocket.cc"
    prints: ["UDS: Sending data over socket...failed", "UDS: Binding to socket...failed",
      "UDS: Receiving data over socket...failed", "UDS: Socket creation error"]
    unless: "Too many open files"
    may_follow: true
    means: "Two ranks of a node could not use NCCL's Unix socket. NCCL_CUMEM_ENABLE=0 does without it."
    possible:
      "The ranks are in separate namespaces, as in separate containers": "Compare ls -l /proc/self/ns between two ranks of the node."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: nccl-too-many-requests
    source: "NCCL enqueue.cc, p2p.cc, net_socket.cc etc."
    prints: ["NET/IB : unable to allocate requests", "NET/Socket : unable to allocate requests",
      "[Proxy service] Too many connections", "Too many aggregated operations", "Too many async operations in progress",
      "Trying to launch too many"]
    may_follow: true
    means: "A table of NCCL's is full."
    possible:
      "The program groups too many operations": "It passes with smaller groups or fewer communicators."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-stray-connection
    source: "NCCL socket.cc"
    prints: "socketFinalizeAccept: wrong magic"
    role: warning
    means: "Something that is not of this communicator connected to NCCL's port: a scanner, another job, or a rank with another NCCL or unique id."
    remedy: "If the job then hangs or fails, keep such connections away, and use one NCCL on all nodes."
  - name: nccl-library-version
    source: "NCCL dev_runtime.cc, devcomm_v22902.cc; glibc ld.so"
    prints: ["undefined symbol: nccl", "NCCL library is too old", "NCCL library is not backwards compatible",
      "compiled with too old version of NCCL"]
    means: "The loaded NCCL is not one that the program or a plugin can use."
    possible:
      "Another libnccl comes first on the path": "Run ldd on the program."
      "The installed one is of the wrong version": "Compare NCCL_DEBUG=VERSION with what the program was built for."
  - name: nccl-bad-setting
    source: "NCCL enqueue.cc, tuning.cc, bootstrap.cc etc."
    prints: ["No algorithm/protocol available", "no algorithm/protocol available", "Invalid NCCL_COMM_ID",
      "Unrecognized element token", "Unrecognized prefix token", "Could not force merge NICs",
      "NCCL_NVLS_ENABLE has been set to", "NCCL_ALGO was set to", "NCCL_PROTO was set to",
      "Net : No valid <IPv4_or_hostname>", "Could not open XML graph file"]
    means: "NCCL could not follow its settings."
    possible:
      "An NCCL_* setting is malformed, or rules out every way": "The job passes with them unset, in /etc/nccl.conf too."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-no-transport
    source: "NCCL transport.cc, proxy.cc"
    prints: ["No transport found for rank", "has no transport for...peer", "No transport found !"]
    may_follow: true
    means: "NCCL found no way between two ranks."
    possible:
      "The settings turn off the one that they need": "Unset NCCL_P2P_DISABLE, NCCL_SHM_DISABLE and NCCL_NET."
      "Two nodes have one host name, and are taken for one": "Compare hostname on the nodes."
  - name: nccl-slow-path
    source: "NCCL search.cc, ibvsymbols.cc, net.cc"
    prints: ["Could not find a path for pattern", "WARN Failed to open libibverbs", "NET/Plugin : No plugin found"]
    role: warning
    means: "NCCL did not find a quicker path or library, and goes on with a plain one."
    remedy: "If it is slow, read which network and rings it chose with NCCL_DEBUG=INFO."
  - name: nccl-bad-argument
    source: "NCCL argcheck.cc, init.cc, enqueue.cc etc.; PyTorch libtorch_cuda.so; CUDA libcudart.so"
    prints: ["argcheck.cc:...NCCL WARN", "Invalid rank requested", "Attempt to use communicator before",
      "has already been destroyed", "is not a valid pointer", "mismatchs with NCCL device",
      "Trying to recv to self without", "Trying to send to self without", "corrupted comm object detected",
      "root should be in the 0", "NCCL cannot be captured in a graph", "Invalid device count requested",
      "Blocking and nonblocking communicators are not allowed", "not in a group call", "must either be all uncaptured",
      "argument is NULL", "Invalid config ", "ncclInvalidArgument", "operation not permitted when stream is capturing",
      "mixing different streams within a group call"]
    may_follow: true
    means: "NCCL refused a call."
    possible:
      "The program gave a bad argument": "Check the one that the line names."
      "The communicator had failed, or was not ready": "Check the result of each earlier NCCL call."
  - name: nccl-cumem
    source: "NCCL alloc.h, shm.cc, p2p.cc etc."
    prints: ["alloc.h:...NCCL WARN Cuda failure...invalid argument", "shm.cc:...NCCL WARN Cuda failure",
      "p2p.cc:...NCCL WARN Cuda failure", "transport.cc:...NCCL WARN Cuda failure...invalid argument",
      "ncclCuMemHostAlloc", "Cuda failure...operation not supported"]
    unless: ["unknown error", "driver shutting down"]
    may_follow: true
    means: "A CUDA call failed as NCCL set up memory for its ranks to share."
    possible:
      "The host, container or virtual machine does not support NCCL's cuMem allocations": "The job passes with NCCL_CUMEM_HOST_ENABLE=0, or with NCCL_CUMEM_ENABLE=0."
      "The GPUs have no working peer path": "The job passes with NCCL_P2P_DISABLE=1."
      "The ranks cannot see each other's GPUs": "Run nvidia-smi -L in each rank. In Slurm, try --gpus-per-node with --gpu-bind=none."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-shm-not-pinned
    source: "NCCL shm.h, shmutils.cc"
    prints: ["shm.h:...NCCL WARN Cuda failure...invalid argument",
      "shmutils.cc:...NCCL WARN Cuda failure...invalid argument"]
    may_follow: true
    means: "CUDA would not pin NCCL's segment in /dev/shm."
    possible:
      "/dev/shm is too small or full": "Run df /dev/shm inside the job. In Docker, raise --shm-size."
      "The driver cannot pin such memory here": "The job passes with NCCL_SHM_DISABLE=1."
  - name: nccl-graph-file
    source: "NCCL search.cc"
    prints: "NCCL_GRAPH_FILE set by environment"
    fatal_with: ["ncclSystemError", "ncclInternalError", "Test NCCL failure"]
    role: warning
    may_follow: true
    any_level: true
    means: "NCCL_GRAPH_FILE replaces NCCL's own search with a file."
    possible:
      "The file does not fit this node": "The job passes with it unset, in /etc/nccl.conf too."
      "The failure has another reason": "It stays with the file unset."
  - name: nccl-topology
    source: "NCCL search.cc, xml.cc, topo.cc etc.; Slurm gpu_nvml.c"
    prints: ["Could not find real path of", "Could not find NET with id", "XML Import Channel", "XML Parse",
      "too many XML nodes", "XML parser is limited to", "Could not find any local path from gpu",
      "No path computed to go from", "Failed to find reverse path from",
      "Could not open XML topology file...Permission", "too many Topo links", "Could not find GPU",
      "Attribute ... of node ... not found", "tried to create too many nodes of type", "XML Topology has wrong version",
      "Could not find NIC for rank", "Could not find net id", "Add NVLink error", "Could not find intermediate GPU",
      "KV Convert to int", "could not find CPU numa ID", "Could not find node of type",
      "could not find CPU close to GPU", "Could not find rev link for", "too many XML subnodes", "XML Mismatch :",
      "Tried to merge too many NICs", "ncclTopoRankToIndex could not find rank",
      "but that NIC is not available for rank", "Could not find local GPU with rank"]
    may_follow: true
    means: "NCCL could not work out the node's PCI layout."
    possible:
      "A virtual machine or a container shows a partial /sys": "Read what NCCL saw, with NCCL_TOPO_DUMP_FILE."
      "The topology file is wrong": "The job passes with NCCL_TOPO_FILE and NCCL_GRAPH_FILE unset."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-nodes-differ
    source: "NCCL rings.cc, connect.cc"
    prints: ["does not loop back to start", "Error : ring ... does not contain rank",
      "Internal error : tree already has"]
    may_follow: true
    means: "The ranks built rings or trees that do not fit together."
    possible:
      "The nodes differ in adapters or GPUs": "Compare nvidia-smi topo -m."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."
  - name: nccl-cannot-connect
    source: "NCCL socket.cc, linux.cc, bootstrap.cc etc."
    prints: ["NCCL WARN...Connect to...failed", "NCCL WARN...connect to...failed", "NCCL WARN...connect to...returned",
      "Call to connect...failed", "NCCL WARN...connect returned", "socketStartConnect: Connect to",
      "socketPollConnect: Connect to", "socketStartConnect: exceeded", "socketPollConnect poll() returned",
      "socketPollConnect: connect", "Net : Connection refused", "Call to connect returned", "Net : Connect to",
      "socketPollConnect: exceeded", "Connect to ...> failed", "Net : No route to host", "Net : Connection timed out"]
    may_follow: true
    means: "A rank could not open a socket to another."
    notes:
      "Connection refused": "Refused: nothing listens there, so the peer has exited or that address is another machine's."
      "No route to host": "No route: a firewall rejects it, or the address is on another network."
      "timed out": "Timed out: packets to that address are dropped."
      "Software caused connection abort": "Connection abort: NCCL before 2.24 prints this in place of a refusal or a timeout."
    possible:
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: efa-failed
    source: "aws-ofi-nccl nccl_ofi_ofiutils.cpp, nccl_ofi_net.cpp, platform-aws.cpp etc.; libfabric efa_errno.h"
    prints: ["NET/OFI Request...completed with error", "NET/OFI Unable to register memory", "NET/OFI Couldn't open",
      "NET/OFI...Unresponsive receiver", "NET/OFI Couldn't create", "NET/OFI Couldn't allocate endpoint",
      "NET/OFI Couldn't enable endpoint", "NET/OFI Could not register", "NET/OFI Couldn't register",
      "NET/OFI Creating new endpoint"]
    may_follow: true
    means: "libfabric failed under NCCL's OFI plugin."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The network blocks the packets": "fi_pingpong fails too. On EFA, the security group must allow all traffic to and from itself."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The driver, libfabric and the plugin do not fit together": "Repeat with the versions of one installer."
  - name: torch-rendezvous
    source: "PyTorch libtorch_cpu.so, api.py, distributed_c10d.py etc."
    prints: ["The client socket has timed out after", "The client socket has failed to connect to any network address",
      "Timed out initializing process group in store based barrier", "Timed out after...waiting for clients",
      "RendezvousTimeoutError", "retrieving ncclUniqueId from", "RendezvousConnectionError",
      "Gloo connectFullMesh failed"]
    may_follow: true
    means: "Not all ranks met at PyTorch's rendezvous."
    possible:
      "A rank died, is late or never started": "Count the ranks' logs against the world size."
      "The master's address or port is wrong or closed": "Try nc to MASTER_ADDR and MASTER_PORT from each node."
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
  - name: nccl-socket-dropped
    source: "NCCL socket.cc, checks.h"
    prints: ["socketProgress...Connection timed out", "socketProgress...No route to host",
      "Call to recv...Connection timed out", "Call to send...Connection timed out"]
    may_follow: true
    means: "An open connection between two ranks stopped passing data."
    possible:
      "A node or its link went down": "Check its uptime and dmesg."
      "Large packets or idle connections are dropped on the way": "Try ping -M do -s at the interface's MTU, and read the firewall's timeout."
  - name: nccl-wrong-data
    source: "nccl-tests util.cu"
    prints: "Out of bounds values :...FAILED"
    kind: corrupt
    means: "nccl-tests found wrong data."
    possible:
      "The path between GPUs is faulty": "The test passes with NCCL_P2P_DISABLE=1."
      "PCIe's access control (ACS) or the IOMMU blocks GPUDirect": "The job passes with NCCL_NET_GDR_LEVEL=LOC or UCX_IB_GPU_DIRECT_RDMA=no. Look for SrcValid+ in lspci -vvv."
      "A fault in this release of NCCL, or it is older than the hardware": "Run nccl-tests with the newest one."

  # TCP
  - name: tcp-no-common-interface
    source: "Open MPI btl_tcp_proc.c"
    prints: "Unable to find reachable pairing between local and remote interfaces"
    fatal_with: ["unable to reach each other", "MPI_ERR_INTERN", "PML add procs failed"]
    role: warning
    may_follow: true
    means: "Open MPI's TCP component found no pair of interfaces that joins two ranks. That does no harm when something else carries the traffic."
    possible:
      "The allowed interfaces share no subnet": "Compare ip addr on the nodes, and name one with --mca btl_tcp_if_include."
      "A fault in this release of the MPI": "Repeat with the newest one, or with another MPI."
  - name: tcp-unreachable
    source: "Open MPI help-mpi-btl-tcp.txt, btl_tcp_endpoint.c; UCX tcp_cm.c, sock.c; MPICH errnames.txt"
    prints: ["UCX ERROR connect(fd=...failed", "failed to TCP connect to a peer MPI process", "connect() to ... failed",
      "reached maximum number of connection retries", "connection establishment for socket fd...unsuccessful",
      "received unexpected process identifier", "detected an inbound MPI TCP connection request",
      "cannot find a corresponding process entry", "failed to handshake with a connecting peer MPI process",
      "accepted a TCP connection from what appears to be", "/ client connect fail", "/ dropped inbound connection",
      "did not receive the expected network identification", "Unable to establish connection to process"]
    may_follow: true
    means: "A TCP connection between ranks failed."
    notes:
      "Connection refused": "Refused: nothing listens there, so the peer has exited or every node has that address."
      "No route to host": "No route: a firewall rejects it, or the address is on another network."
      "timed out": "Timed out: packets to that address are dropped."
    possible:
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: benchmark-server-absent
    source: "perftest perftest_communication.c, atomic_bw.c"
    prints: ["Couldn't connect to ...:", "Unable to init the socket connection"]
    may_follow: true
    means: "The benchmark's client did not reach its server."
    possible:
      "The server is not running on that port": "Run ss -ltn on its node."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
  - name: tcp-accept
    source: "Open MPI help-mpi-btl-tcp.txt"
    prints: "The accept(3) system call failed on a TCP socket"
    may_follow: true
    means: "Open MPI could not take a TCP connection."
    possible:
      "The limit on open files is reached": "Compare ulimit -n with the entries in /proc/PID/fd."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: tcp-address
    source: "PyTorch libtorch_cpu.so; UCX sock.c; NCCL checks.h; glibc libc.so; MPICH sock.c"
    prints: ["UCX ERROR bind(fd=...failed", "The server socket has failed to listen on any local network address",
      "Call to bind failed", "EADDRINUSE", "Address already in use", "failed to bind to any port"]
    may_follow: true
    means: "A socket could not take its address."
    possible:
      "Another process has the port": "Find it with ss -ltnp."
      "Two ranks of this job both listen there": "Print each one's rank and port."
      "The address is not usable on this node": "Look for it, and for tentative, in ip addr."
  - name: host-name-unresolved
    source: "MPICH errnames.txt, sock.c; glibc libc.so; NCCL socket.cc; libfabric ucx_cm.c"
    prints: ["gethostbyname failed", "unable to get host address for", "getaddrinfo failed",
      "error encountered when getting address info", "Unable to resolve hostname", "Name or service not known",
      "Temporary failure in name resolution", "invalid host/port description in business card",
      "MPL_get_sockaddr failed"]
    unless: ["ssh:", "network addresses of"]
    last_resort: true
    means: "A name could not be turned into an address."
    possible:
      "The node is in neither /etc/hosts nor the DNS": "Run getent hosts on that name, on that node."
      "The name is wrong or empty": "Read the setting or the host list that it came from."
  - name: tcp-interface-unknown
    source: "Open MPI help-oob-tcp.txt, help-mpi-btl-tcp.txt, help-oob-base.txt; MPICH sock.c; PMIx help-ptl-base.txt"
    prints: ["An invalid value was given for btl_tcp_if_", "An invalid value was given for oob_tcp_if_",
      "None of the TCP networks specified to be included", "No network interfaces were found for out-of-band",
      "unable to find interface", "/ invalid if_inexclude", "/ no-included-found",
      "networks to be excluded for TCP out-of-band", "The specified network is not parseable",
      "An invalid value was given for pmix_ptl_base_if_"]
    may_follow: true
    means: "The MPI found no interface that it may use."
    possible:
      "A setting names one that this node lacks": "Compare btl_tcp_if_include, oob_tcp_if_include or -iface with ip addr."
      "None is up": "Run ip addr in the job."

  # Open MPI and libfabric
  - name: pmix-library-missing
    source: "Open MPI mca_base_component_repository.c"
    prints: "unable to open mca_pmix_...cannot open shared object file"
    with: "opal_pmix_base_select failed"
    means: "Open MPI could not load its PMIx component."
    possible:
      "A library that it needs is not installed, or not on the path": "Run ldd on the component."
      "The component is left from another version": "Compare its date with libmpi's."
  - name: open-mpi-install-broken
    source: "Open MPI orte_init.c, opal_init.c, ess_base_std_orted.c etc.; glibc ld.so; PMIx pmix_init.c"
    prints: ["opal_shmem_base_select failed", "opal_pmix_base_select failed", "has different size in shared object",
      "orte_ess_base_select failed", "orte_ess_base_open failed", "mca_base_var_init failed", "undefined symbol: opal_",
      "undefined symbol: ompi_", "undefined symbol: orte_", "undefined symbol: pmix_", "undefined symbol: PMIx_",
      "unable to find any usable plugins for the", "conflicting directives regarding the location of OPAL vs PMIx",
      "pmix_psec_base_select failed", "mca_base_open failed", "undefined symbol: mca_"]
    unless: "(ignored)"
    may_follow: true
    means: "Open MPI could not load or start a part of itself."
    possible:
      "Files of two versions of it, or of PMIx, are mixed": "Compare which mpirun with ldd of the program, and install into an empty folder."
      "It was moved after it was built": "The job passes with OPAL_PREFIX set."
      "The program opens libmpi without RTLD_GLOBAL": "The job passes with libmpi in LD_PRELOAD."
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
  - name: mca-setting
    source: "Open MPI help-mca-var.txt, help-orterun.txt, help-oob-tcp.txt etc.; PRRTE help-schizo-base.txt"
    prints: ["An invalid value was supplied for an MCA variable", "An invalid value was supplied for an enum variable",
      "can only take a single negation operator", "Two mutually-exclusive MCA variables were specified",
      "multiple instances of an MCA param being specified",
      "Both TCP interface include and exclude lists were specified",
      "You have attempted to pass environment variables to Open MPI", "an MCA parameter was listed more than once",
      "Unable to locate the variable file", "Both static and dynamic port ranges were specified",
      "specified more than one of the btl_openib_if_include", "was set to a value which is too low"]
    may_follow: true
    means: "Open MPI refused an MCA setting."
    possible:
      "It is malformed, or conflicts with another": "Look for it on the command line, in OMPI_MCA_* and in openmpi-mca-params.conf."
      "It is meant for another version": "Look it up in ompi_info --all."
  - name: accelerator-choice
    source: "Open MPI help-accelerator-base.txt"
    prints: "only supports one accelerator framework per node"
    means: "More than one of Open MPI's accelerator components offered to run."
    possible:
      "The node has GPUs of two makers": "Read lspci, and choose with --mca accelerator."
      "A component started without its hardware": "lspci shows one kind. Name it with --mca accelerator."
  - name: component-missing
    source: "Open MPI help-mca-base.txt, coll_base_find_available.c, help-mpi-btl-sm.txt etc."
    prints: ["A requested component was not found", "find-available:not-valid", "the \"sm\" BTL is no longer available",
      "User specified an accelerator component"]
    may_follow: true
    means: "A component that was asked for could not be opened."
    possible:
      "This Open MPI does not have it": "Look for it in ompi_info. Open MPI 5 has no openib, and calls vader sm."
      "A library that it needs is missing": "Run ldd on its file."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
  - name: core-component-not-loaded
    source: "glibc ld.so"
    prints: "unable to open...mca_shmem_mmap...undefined symbol"
    means: "A component that Open MPI needs does not find Open MPI's own symbols."
    possible:
      "libmpi was opened without RTLD_GLOBAL": "The job passes with libmpi in LD_PRELOAD."
      "The component is left from another version": "Install into an empty folder."
  - name: component-not-loaded
    source: "Open MPI mca_base_component_repository.c, mca_base_component_find.c"
    prints: ["mca_base_component_repository_open: unable to open", "mca: base: component_find: unable to open"]
    role: warning
    means: "One of Open MPI's components needs a library that is missing, or is left over from another version. It is passed over."
    remedy: "If you need it, mend what the line names. Install each version of Open MPI into an empty folder."
  - name: pml-ucx-passed-over
    source: "Open MPI help-mca-base.txt, pml_base_select.c"
    prints: ["No components were able to be opened in the pml framework", "PML ucx cannot be selected"]
    may_follow: true
    means: "The PML that Open MPI was told to use would not run."
    possible:
      "Open MPI passed UCX over, as the node has no Mellanox adapter": "The job passes with pml_ucx_tls and pml_ucx_devices set to any."
      "It is not in this build": "Look for it in ompi_info."
      "It failed to start": "Read why with --mca pml_base_verbose 10."
  - name: no-component
    source: "Open MPI ompi_mpi_init.c, help-mca-base.txt, pml_base_select.c etc.; PRRTE ess_base_std_prted.c"
    prints: ["No components were able to be opened in the", "mca_pml_base_open() failed", "mca_bml_base_open() failed",
      "find-available:none found", "none of them said that they could be used", "orte_plm_base_select failed",
      "prte_plm_base_select failed"]
    last_resort: true
    means: "No component of the framework that the message names could start."
    possible:
      "The --mca settings rule them out": "The job passes without them and OMPI_MCA_*."
      "None is installed, or none loads": "Read ompi_info, with --mca mca_base_component_show_load_errors 1."
  - name: ucx-address-missing
    source: "Open MPI pml_ucx.c, pml_yalla.c"
    prints: ["Failed to receive UCX worker address", "Failed to receive EP address"]
    last_resort: true
    means: "PMIx had no UCX address for a peer."
    possible:
      "That rank did not start UCX": "With --mca pml ucx, it says why."
      "The launcher did not deliver the address": "The job passes with PMIX_MCA_gds=hash, or a newer PMIx."
  - name: pml-mismatch
    source: "Open MPI pml_base_select.c"
    prints: ["but peer ... selected pml ob1", "but peer ... selected pml ucx", "but peer ... selected pml cm"]
    means: "The ranks chose different PMLs."
    possible:
      "A network or its library did not start on one node": "Force one PML with --mca pml, and that node says why."
      "The nodes differ in the library's version or settings": "Compare the version, and env | grep -E 'UCX|NCCL|OMPI', between the two nodes."
  - name: pml-unreadable
    source: "Open MPI pml_base_select.c"
    prints: "selected pml ..., but peer ... selected pml"
    means: "A rank could not confirm its peer's PML."
    possible:
      "PMIx delivered bad data": "The name is empty or garbled. Try PMIX_MCA_gds=hash."
      "The peer chose another": "Force one with --mca pml."
  - name: no-window-component
    source: "Open MPI help-osc-pt2pt.txt, errcode.c"
    prints: ["The OSC pt2pt component does not support MPI_THREAD_MULTIPLE", "MPI_ERR_WIN: invalid window"]
    may_follow: true
    means: "A one-sided window could not be made, or was not valid."
    possible:
      "No osc component works with this network and thread level": "The call is one that makes a window. Try --mca osc ucx, sm or pt2pt."
      "The program passed a bad window": "The call is another."
  - name: btl-unreachable
    source: "Open MPI help-mca-bml-r2.txt, help-mpi-runtime.txt, bml.h"
    prints: ["unable to reach each other", "at least one MPI process is unreachable", "/ unreachable proc",
      "mca_bml_base_btl_array_get_next: invalid array size"]
    may_follow: true
    means: "No BTL joins two of the ranks."
    possible:
      "The --mca btl list leaves one out": "The job passes with --mca btl self,vader,tcp."
      "The network's BTL did not start": "Read why with --mca btl_base_verbose 100."
      "A rank's address did not arrive, as after a spawn": "The job passes without the spawn, or with a newer Open MPI."
  - name: openib-noise
    source: "Open MPI help-mpi-btl-openib.txt, help-mpi-btl-openib-cpc-base.txt, help-mpi-btl-base.txt etc."
    prints: ["There was an error initializing an OpenFabrics device", "No OpenFabrics connection schemes reported",
      "No preset parameters were found for the device", "infiniband ports on a device are not used by default",
      "unable to find any relevant network interfaces", "but there are no active ports detected",
      "only allow registering part of your physical memory", "/ error in device init", "/ no device params found",
      "/ ib port not selected", "/ btl:no-nics", "/ no cpcs for port", "/ no active ports found",
      "the default subnet GID prefix was detected", "nonexistent OpenFabrics devices/ports",
      "there are UD-capable Verbs devices"]
    role: warning
    means: "The old openib BTL did not start, which is harmless when UCX carries the traffic."
    remedy: "Pass --mca btl ^openib."
  - name: psm3-noise
    source: "libfabric verbs_ep.c, psm_context.c"
    prints: ["Failed to modify UD QP to INIT on", ":rank...: Failed to get...cpu set", "PSM3 can't open nic unit",
      "Unable to create UD QP on"]
    fatal_with: ["OFI endpoint open failed", "failed an OFI Libfabric library call",
      "*** An error occurred in MPI_Init", "PML add procs failed", "Fatal error in PMPI_Init",
      "Fatal error in internal_Init"]
    role: warning
    may_follow: true
    means: "libfabric's PSM3 provider could not use an adapter. That does no harm when something else carries the traffic."
    possible:
      "PSM3 was chosen for an adapter that it does not suit": "The job passes with FI_PROVIDER=^psm3, or --mca mtl ^ofi --mca btl ^ofi."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
  - name: psm-job-key
    source: "Open MPI help-mtl-psm.txt"
    prints: "Error obtaining unique transport key"
    means: "The ranks did not get the job key that PSM and PSM2 need."
    possible:
      "They were not started by mpirun": "The job passes under it, or with OMPI_MCA_orte_precondition_transports set."
      "A fault in this release of the MPI": "Repeat with the newest one, or with another MPI."
  - name: psm-endpoint
    source: "Open MPI help-mtl-psm2.txt, help-mtl-psm.txt; PSM libpsm2.so, libpsm_infinipath.so; libfabric fi_opx_service.c"
    prints: ["PSM2 was unable to open an endpoint", "PSM was unable to open an endpoint", "PSM2 can't open hfi unit",
      "hfi_wait_for_device", "assign_context command failed", "Initialization of PSM2 library failed",
      "Initialization of PSM library failed", "No free InfiniPath contexts", "hfi_userinit"]
    may_follow: true
    means: "The Omni-Path or PSM library could not open its adapter."
    possible:
      "There is none, or its link is down": "Run opainfo or ibstat. Without one, pass --mca mtl ^psm2,ofi."
      "Its contexts are used up": "The job passes with fewer ranks a node."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
  - name: slingshot-matching
    source: "libfabric cxip_msg_hpc.c"
    prints: "LE resources not recovered during flow control"
    cause: "The Slingshot adapter ran out of room for matching messages in hardware."
    remedy: "Set FI_CXI_RX_MATCH_MODE=hybrid or software."
  - name: libfabric-transfer
    source: "MPICH errnames.txt, ofi_triggered.h; Open MPI mtl_ofi.h"
    prints: ["OFI poll failed", "MPIDI_OFI_handle_cq_error", "fi_cq_readerr", "OFI tagged...failed",
      "OFI rdma...failed"]
    may_follow: true
    means: "A transfer failed inside libfabric."
    notes:
      "Cannot allocate memory": "Memory could not be pinned: check ulimit -l."
      "Message too long": "A message was longer than its receive, or than the provider takes."
      "PTLTE_NOT_FOUND": "The peer's endpoint is gone, as after that rank crashed."
      "UNDELIVERABLE": "The fabric could not deliver it: a link, a switch or the peer's node is down."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The provider is faulty here, or ran out of a resource": "The job passes with FI_PROVIDER=tcp. Read why with FI_LOG_LEVEL=warn."
      "A link or a node is bad": "The job passes on other nodes."
  - name: libfabric-failed
    source: "MPICH errnames.txt; Open MPI help-mtl-ofi.txt; libfabric cxip_cmdq.c"
    prints: ["failed an OFI Libfabric library call", "The OFI MTL was not able to find endpoint information",
      "/ OFI call fail", "No valid libfabric provider", ": OFI ...failure", "OFI addrinfo() failed",
      "OFI endpoint open failed", "OFI get address vector map failed", "fi_getinfo...No data available",
      "fi_domain...failed", "cxil_alloc_...failed", ": OFI ...failed"]
    may_follow: true
    means: "A call of libfabric failed. FI_LOG_LEVEL=warn gives its reason."
    possible:
      "No provider fits, or FI_PROVIDER names a missing one": "Run fi_info -l in the job."
      "The chosen provider does not work on this node": "The job passes with FI_PROVIDER=tcp."
      "The adapter has run out of a resource": "The job passes with fewer ranks a node."
  - name: libfabric-start
    source: "MPICH func_table.c, ofi_init.c, netmod.h"
    prints: ["MPIDI_OFI_mpi_init_hook", "MPIDI_OFI_init_local", "MPIDI_NM_mpi_init_hook"]
    unless: "ucx function returned"
    last_resort: true
    means: "MPI_Init failed as it set libfabric up. FI_LOG_LEVEL=warn gives the reason."
    possible:
      "The provider does not work on this node or in this container": "The job passes with FI_PROVIDER=tcp."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
  - name: hcoll-failed
    source: "Open MPI coll_hcoll_module.c"
    prints: "Hcol library init failed"
    role: warning
    means: "hcoll could not start, usually as it found no adapter that it can use, so other collectives take its place."
    remedy: "Set HCOLL_MAIN_IB, or pass --mca coll ^hcoll."
  - name: message-truncated
    source: "MPICH errnames.txt; Open MPI errcode.c"
    prints: ["MPI_ERR_TRUNCATE", "bytes received but buffer size is", "Message truncated",
      "message sizes do not match across processes"]
    may_follow: true
    means: "A message was longer than the receive that matched it."
    possible:
      "The ranks disagree about a count or a type": "Print both sides' arguments to that call."
      "A receive matched a message that was meant for another": "Look for wildcards and reused tags."
      "A fault in this release of the MPI": "Repeat with the newest one, or with another MPI."
  - name: message-too-large
    source: "Open MPI help-mtl-psm2.txt, help-mtl-ofi.txt, help-mtl-psm.txt"
    prints: ["bigger than supported by PSM2 API", "bigger than supported by selected transport",
      "bigger than supported by PSM API"]
    means: "The transport refused a message for its size."
    possible:
      "The message is larger than this transport carries": "The size in the line is the one that the program meant. Split it, or use another transport."
      "The count is wrong, as after an overflow": "The size in the line is not."
  - name: too-many-communicators
    source: "MPICH errnames.txt; Open MPI help-mtl-ofi.txt"
    prints: ["Too many communicators", "does not have enough free bits in its tag"]
    means: "The MPI has no room for another communicator."
    possible:
      "The program does not free them": "Count the calls that make and free communicators and windows."
      "This transport allows few": "The job passes on another."
  - name: mpi-function-unsupported
    source: "Open MPI help-mpi-api.txt"
    prints: "invoked an MPI function that is not supported"
    means: "The MPI does not support a call here. The message names it."
    possible:
      "The launcher does not support it": "The job passes under mpirun."
      "This build or transport does not": "Read the message's reason, and ompi_info."
  - name: spawn-failed
    source: "Open MPI errcode.c, help-mpi-runtime.txt, help-orted.txt"
    prints: ["*** MPI_ERR_SPAWN", "The user has called an operation involving MPI_Connect",
      "A publish/lookup server was provided, but"]
    may_follow: true
    means: "The MPI could not start or join other processes."
    possible:
      "No slots are free": "The job passes with --oversubscribe."
      "The program to start was not found": "Give its full path."
      "This launcher does not support it, or no server joins the jobs": "Start with mpirun, and ompi-server or prte."
  - name: bad-mpi-argument
    source: "MPICH errnames.txt, baseerrnames.txt, mpir_err.h etc.; Open MPI errcode.c"
    prints: ["MPI_ERR_RANK:", "MPI_ERR_COMM:", "MPI_ERR_TYPE:", "MPI_ERR_COUNT:", "MPI_ERR_TAG:", "MPI_ERR_ROOT:",
      "MPI_ERR_OP:", "MPI_ERR_BUFFER:", "Invalid communicator, error stack", "Invalid rank, error stack",
      "Invalid datatype, error stack", "Invalid count, error stack", "Invalid tag, error stack", "MPI_ERR_ARG:",
      "MPI_ERR_REQUEST:", "MPI_ERR_GROUP:", "MPI_ERR_DIMS:", "MPI_ERR_TOPOLOGY:", "Invalid buffer pointer, error stack",
      "Invalid MPI_Op, error stack", "Invalid argument, error stack", "Invalid root, error stack",
      "Invalid MPI_Request, error stack", "Invalid group, error stack", "Buffers must not be aliased",
      "memcpy argument memory ranges overlap", "Negative count, value is", "Invalid rank has value",
      "MPI_ERR_RMA_RANGE", "MPI_ERR_RMA_SYNC", "Wrong synchronization of RMA calls", "MPI_ERR_INFO", "MPI_ERR_KEYVAL"]
    unless: ["MPI_Init", "internal_Init"]
    may_follow: true
    means: "An MPI call refused an argument."
    notes:
      "Invalid tag": "Tags above 32767 are not portable: the limit is MPI_TAG_UB."
      "MPI_ERR_TAG": "Tags above 32767 are not portable: the limit is MPI_TAG_UB."
      "Negative count": "A negative count has usually overflowed an int, at 2^31 elements."
    possible:
      "The program passed a bad one": "Print the argument that the line names."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
      "The job has fewer ranks than the program assumes": "Print the size of MPI_COMM_WORLD."
  - name: mpi-file-access
    source: "Open MPI errcode.c, lock.c, fbtl_posix.c etc."
    prints: ["ADIOI_Set_lock", "File locking failed in ADIOI", "MPI_ERR_NO_SUCH_FILE", "MPI_ERR_ACCESS:", "MPI_ERR_IO:",
      "mca_fbtl_posix...error", "mca_sharedfp_...Error", "mca_fs_ufs_file_open"]
    may_follow: true
    means: "MPI-IO could not open, lock or write a file."
    possible:
      "The path is wrong, full or closed on a node": "Write a file there from each."
      "The file system has no locks": "Try flock on it. Lustre needs the mount option flock."
      "A fault in this implementation of MPI-IO": "The job passes with --mca io ^ompio."
  - name: call-outside-mpi
    source: "Open MPI help-mpi-runtime.txt, errhandler_predefined.c; MPICH errutil.c"
    prints: ["function was called before MPI_INIT was invoked", "function was called after MPI_FINALIZE was invoked",
      "Attempting to use an MPI routine...before initializing", "Attempting to use an MPI routine...after finalizing",
      "has attempted to initialize MPI (via MPI_INIT", "MPI_FINALIZE was invoked multiple times",
      "MPI_FINALIZE was invoked before MPI was initialized"]
    means: "The MPI was called when it was not running, or was started twice."
    possible:
      "The program's calls are in the wrong order, as from a destructor": "Take a backtrace at that call."
      "Two MPI libraries are loaded, and only one was started": "Run ldd on the program and its modules."

  # Launchers, PMIx and Slurm
  - name: too-few-slots
    source: "PRRTE help-prte-rmaps-base.txt, help-prte-rmaps-rr.txt"
    prints: ["There are not enough slots available", "rmaps-base:alloc-error",
      "There are not enough slots on the nodes", "there are not enough slots available"]
    means: "The launcher counts fewer slots than the ranks asked for."
    possible:
      "The job has fewer cores or tasks than ranks": "Compare -n with lscpu and the allocation. Hardware threads count only with --use-hwthread-cpus."
      "A bare name in --host gives one slot": "The job passes with --host NODE:COUNT."
      "The launcher misread the node or the allocation": "Compare the scheduler's view with mpirun --display-allocation hostname."
  - name: binding-warning
    source: "Open MPI help-opal-hwloc-base.txt, help-orte-odls-alps.txt, help-orte-rmaps-base.txt etc.; hwloc libhwloc.so; PRRTE help-prte-odls-alps.txt"
    prints: ["WARNING: a request was made to bind a process", "WARNING: Open MPI tried to bind a process but failed",
      "failed to bind internal memory to a specific NUMA node", "hwloc has encountered what looks like an error",
      "received invalid information from the operating system", "WARNING: PRTE tried to bind a process but failed",
      "/ memory not bound", "mbind: Operation not permitted", "mbind: Invalid argument",
      "set_mempolicy: Operation not permitted"]
    role: warning
    means: "The node's layout could not be read in full, or a process or its memory could not be bound. The job goes on, perhaps more slowly."
    remedy: "Install libnuma, allow the container SYS_NICE, or pass --bind-to none."
  - name: adapter-choice
    source: "Open MPI help-common-ofi.txt"
    prints: "OFI driver detected multiple"
    role: warning
    means: "Open MPI cannot tell which adapter is nearest to a rank, and may use a far one."
    remedy: "Bind the ranks, as with --bind-to core."
  - name: launcher-setting-ignored
    source: "Open MPI help-mca-var.txt, help-opal-hwloc-base.txt; PRRTE help-schizo-base.txt"
    prints: ["A deprecated MCA variable value was specified", "A deprecated command line option was used",
      "command line options must be prefixed with double", "attempted to override the default-only MCA",
      "attempted to set a variable that is set in the override", "MCA parameter have been deprecated"]
    role: warning
    means: "A setting or an option is out of date or was overridden. The job goes on."
    remedy: "Use the form that the message gives."
  - name: variable-not-forwarded
    source: "PRRTE help-schizo-base.txt; Open MPI schizo_ompi.c"
    prints: ["Warning: could not find environment variable", "Could not find the environment variable:",
      "requested to be forwarded, but was not found"]
    role: warning
    means: "A variable named with -x is not set, so the ranks do not get it."
    remedy: "Export it before mpirun, or write -x NAME=VALUE."
  - name: x-server-noise
    source: "X.Org Xvfb"
    prints: ["Authorization required, but no authorization protocol specified", "Invalid MIT-MAGIC-COOKIE-1 key"]
    role: warning
    means: "hwloc looks for GPUs through the X server, which refused it. That does no harm, though it can hang the start."
    remedy: "Set HWLOC_COMPONENTS=-gl, or unset DISPLAY."
  - name: binding-failed
    source: "PRRTE help-prte-rmaps-base.txt, help-prte-odls-default.txt, help-rmaps_lsf.txt etc.; Slurm slurm_errno.c, dist_tasks.c, task.c; Open MPI help-orterun.txt, help-orte-rmaps-base.txt"
    prints: ["A request was made to bind", "tried to bind a new process, but something went wrong",
      "CPU binding outside of job step allocation", "hwloc_set_cpubind returned", "Unable to satisfy cpu bind request",
      "we found no available cpus on", "No bindable objects of the specified type",
      "No objects of the specified type were found", "A request for multiple cpus-per-proc was given",
      "Your job failed to map", "Failed to invoke task plugins: task_p_pre_launch",
      "process binding is not supported on the host", "tried to bind memory for a new process",
      "A slot list was provided that exceeds", "specified a non-existent CPU",
      "attempted to bind to resources already allocated", "The request to bind processes",
      "unable to successfully process/set the requested processor affinity", "We cannot bind to hardware threads",
      "rmaps:cpubind-not-supported", "rmaps:no-available-cpus", "Conflicting directives for ... policy",
      "Binding is performed to the first available", "processes than cpus on a resource",
      "All nodes which are allocated for this job are already filled", "More processors requested than permitted",
      "has requested more processes than the ppr", "conflicting number of processes for the application",
      "The requested number of processes exceeds the allocated", "There are no available nodes allocated to this job",
      "No nodes are available for this job", "requested more cpus per process", "not enough node entries",
      "There are not enough nodes in your allocation", "There are not enough resources on the available nodes",
      "too many processes being placed on a node", "rmaps:binding-overload", "all-available-resources-used",
      "An insufficient number of CPUs was found", "rmaps:too-many-procs", "too-many-cpus-per-rank"]
    may_follow: true
    means: "The ranks could not be placed or bound as asked."
    possible:
      "The job does not own that many cores or nodes, or not those": "Compare the options with the allocation, and with taskset -p $$ in the job."
      "The node cannot bind, or its layout is misread": "Run lstopo. The job passes with --bind-to none (srun: --cpu-bind=none)."
      "Options were inherited from an outer job": "Read env | grep SLURM_CPU."
  - name: hosts-not-allocated
    source: "Open MPI help-hostfile.txt, help-rmaps_rank_file.txt, help-orte-rmaps-base.txt etc.; MPICH cobalt_query_node_list.c, args.c; PRRTE help-ras-pbs.txt"
    prints: ["requested hosts are not included in the current allocation",
      "There are no allocated resources for the application", "was unable to open the hostfile",
      "detected a parse error in the hostfile", "At least one of the requested hosts is not included",
      "The rankfile that was used claimed that a host was", "but the index given is beyond the number",
      "contains at least one node not present in the allocation", "contains multiple definitions of the slot count",
      "detected a bad parameter in the hostfile", "detected a parse error in the rankfile",
      "unable to open the rankfile", "A rank is missing its location specification", "invalid syntax in the rankfile",
      "error parsing hostfile", "unable to open host file", "not-all-mapped-alloc",
      "No nodes were found in the PBS_NODEFILE", "not able to read the $PE_HOSTFILE", "/ no-hostfile",
      "The specified hostfile contained a node", "Some of the requested ranks are not included",
      "A relative host was specified", "No slots were found in the Grid Engine",
      "unable to find an allocation for this job", "The PBS_NODEFILE environmental variable was not found"]
    means: "The launcher could not use its list of hosts or ranks."
    possible:
      "The file is missing or malformed": "Read it on the node where mpirun runs."
      "Its names are not the scheduler's": "Compare them with the allocation, or leave the list out."
  - name: host-name-illegal
    source: "Open MPI help-regex.txt"
    prints: "detected the presence of an illegal character"
    cause: "A node's name holds a character that Open MPI does not take, such as an underscore."
    remedy: "Rename the node with letters, digits, dots and hyphens, or pass --mca regx naive."
  - name: no-ssh
    source: "Open MPI help-plm-rsh.txt"
    prints: ["_agent\" was set to a path", "/ agent-not-found"]
    cause: "Open MPI did not find the remote shell that plm_rsh_agent names, normally ssh. It looks for one even for a job on one node."
    remedy: "Install an ssh client, or set OMPI_MCA_plm_rsh_agent=false for one node."
  - name: no-srun
    source: "Open MPI help-plm-slurm.txt, help-ras-slurm.txt"
    prints: ["was unable to locate a usable \"srun\" command",
      "resource allocator expects to find the following environment variables"]
    means: "Open MPI takes this for a Slurm job, but did not find srun or one of Slurm's variables."
    possible:
      "It runs in a container, or srun is not on the path": "Run which srun there. --mca plm ^slurm --mca ras ^slurm does without."
      "Only some of the variables were passed on": "Read env | grep SLURM."
  - name: ssh-login
    source: "OpenSSH ssh"
    prints: ["Host key verification failed", "Permission denied (publickey", "Permission denied, please try again",
      "ssh: Could not resolve hostname", "ssh: connect to host", "kex_exchange_identification",
      "Bad owner or permissions on"]
    means: "ssh could not log in to a node."
    possible:
      "A key is missing, or the host's key is unknown": "Run ssh -v NODE true, from every node to every other."
      "The name does not resolve": "Run getent hosts NODE."
      "sshd is not up yet, or turns the connection away": "Try nc NODE 22, and read sshd's log."
  - name: unknown-user
    source: "Open MPI help-plm-rsh.txt; OpenSSH ssh"
    prints: ["is unknown to the system (i.e. there is no corresponding", "No user exists for uid"]
    cause: "The job's user id could not be found in the password database."
    remedy: "In a container, add the user to /etc/passwd or mount the host's. Otherwise check getent passwd on that node."
  - name: daemon-not-found
    source: "bash; dash; Slurm task.c; Open MPI help-ess-base.txt; MPICH launch.c"
    prints: ["orted: command not found", "prted: command not found", "orted: not found", "prted: not found",
      "orted: No such file", "prted: No such file", "hydra_pmi_proxy: No such file",
      "not able to find the executable \"orted\"", "hydra_pmi_proxy: command not found", "hydra_pmi_proxy: not found",
      "hydra_bstrap_proxy: No such file", "execve(): ...orted...No such file", "execve(): ...prted...No such file",
      "execve(): ...hydra_...No such file", "execvp error on file ...hydra_...No such file"]
    cause: "The MPI's daemon or launcher was not found where it was looked for."
    remedy: "Install the MPI at the same place on every node, and start mpirun by its full path or with --prefix."
  - name: nested-launch
    source: "MPICH simple_pmiutil.c, simple_pmi.c; Open MPI orted_submit.c"
    prints: ["does not support recursive calls", "write_line error; fd=...cmd=init", "Unable to write to PMI_fd"]
    may_follow: true
    means: "The process has a launcher's variables, but no connection of its own to that launcher."
    possible:
      "It was started from inside another MPI process": "It passes with the OMPI_*, PMI_* and PMIX_* variables cleared."
      "A wrapper closed the launcher's descriptor": "It passes when started directly."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
  - name: mpi-in-child
    source: "Open MPI ess_pmi_module.c"
    prints: "getting local rank failed"
    with: "Returned value No permission (-17)"
    may_follow: true
    means: "The launcher's PMIx server turned this process away."
    possible:
      "It is the child of a rank, and used its parent's identity": "It passes with the OMPI_* and PMIX_* variables cleared."
      "It runs as another user than the launcher": "Compare id in both."
  - name: run-as-root
    source: "Open MPI orted_submit.c"
    prints: "attempt to run as root"
    cause: "Open MPI refuses to run as root."
    remedy: "Use another user, or pass --allow-run-as-root."
  - name: srun-without-pmi
    source: "Slurm client.c, pmi1.c, agent.c etc.; Open MPI help-ess-base.txt, help-mpi-runtime.txt, help-pmix-base.txt etc.; MPICH simple_pmiutil.c, pmi_v1.c, errnames.txt; Intel MPI libmpi.so"
    prints: ["appears to have been direct launched using \"srun\"",
      "No PMIx server was reachable, but a PMI1/2 was detected", "singletons will be started",
      "PMI2_Init failed to intialize", "PMII_singinit", "PMI2_Job_GetId returned", "PMI server not found",
      "appears to have been direct launched using \"aprun\"", "PMI2_Job_GetId failed",
      "mpi/pmi2: request not begin with", "mpi/pmi2: failed to read PMI1 request", "mpi/pmi2: no value for key",
      "/ slurm-error", "mpi/pmi2: invalid PMI1 init command", "mpi/pmi2: invalid pmi1 command received",
      "mpi/pmi2: value not properly terminated", "mpi/pmi2: unsupported PMI version",
      "mpi/pmi2: inconsistent client PMI version", "but OMPI was not built with SLURM's PMI",
      "write_line error; fd=-1 buf=:cmd=get", "write_line error; fd=-1 buf=:cmd=put",
      "mpi/pmi2: invalid pmi2 command received", "mpi/pmi2: failed to read PMI1 init command"]
    means: "The ranks and their launcher did not agree on a PMI."
    possible:
      "srun's --mpi type does not fit the MPI's build": "Try each type in srun --mpi=list. Intel MPI needs pmi2 and I_MPI_PMI_LIBRARY."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
      "The ranks cannot reach the server, as from a container or in a second MPI_Init of one step": "A plain MPI program passes under the same srun."
  - name: slurm-plugin-missing
    source: "Slurm mpi.c, plugin.c, mpi_pmix.c etc."
    prints: ["Couldn't find the specified plugin name for mpi/", "cannot find mpi plugin for mpi/", "Invalid MPI type",
      "invalid MPI type", "can not load PMIx library", "Cannot create context for mpi/",
      "cannot create mpi context for mpi/", "MPI: Unable to load any plugin", "incorrect PMIx library version loaded",
      "Invalid MPI plugin name", "unable to resolve MPI plugin offset", "MPI: Cannot create context for"]
    means: "Slurm could not load the MPI plugin that was asked for."
    possible:
      "It was built without it": "srun --mpi=list lacks it."
      "The plugin cannot load its PMIx": "Look for libpmix on that node, and read slurmd's log."
  - name: slurm-pmix-start
    source: "Slurm pmixp_client.c, mpi_pmix.c, pmixp_server.c etc.; PMIx pmix_attributes.c"
    prints: ["pmixp_stepd_init() failed", "pmixp_libpmix_init", "PMIx_server_init failed",
      "Failed mpi_hook_slurmstepd_prefork", "Failed mpi_g_slurmstepd_prefork", "pmixp_usock_create_srv",
      "pmixp_libpmix_job_set() failed", "MPI plugin's pre-launch setup failed", "Unable to configure MPI plugin",
      "pmixp_agent_start() failed", "mpi/pmi2: failed to bind tree socket", "mpi/pmi2: Failed to create tree socket",
      "PMIx_server_register_nspace", "Cannot create server lib tmpdir", "Cannot create client cli tmpdir",
      "mpi/pmi2: failed to create tree socket", "pmixp_abort_agent_start() failed", "Cannot register namespace"]
    may_follow: true
    means: "Slurm's plugin could not start its PMI server on a node."
    possible:
      "It cannot write to Slurm's spool or temporary folder": "Read slurmd's log, and check SlurmdSpoolDir and TmpFS."
      "The installed PMIx is not the one that Slurm was built with": "Compare srun --mpi=list with pmix_info."
  - name: slurm-rank-aborted
    source: "Slurm pmixp_client_v2.c, pmixp_agent.c"
    prints: ["pmixp_client...Error handler invoked", "pmixp_abort_handle"]
    role: echo
    means: "Slurm's PMIx plugin noticed that a rank had gone or aborted."
    remedy: "Read that rank's last lines."
  - name: slurm-pmix-request
    source: "Slurm pmixp_dmdx.c"
    prints: "Bad request from...ranks, asked for -"
    means: "A rank asked Slurm's PMIx plugin for data of a rank that does not exist."
    possible:
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
      "A fault in this release of the MPI": "Repeat with the newest one, or with another MPI."
  - name: slurm-pmix-ucx
    source: "Slurm pmixp_dconn_ucx.c"
    prints: "pmixp_dconn_ucx.c"
    may_follow: true
    means: "The UCX that Slurm's PMIx plugin uses between nodes failed. SLURM_PMIX_DIRECT_CONN_UCX=false does without it."
    possible:
      "slurmd's limit on locked memory is too low": "Read /proc/PID/limits of slurmd."
      "That UCX cannot use this node's devices": "Run its ucx_info -d."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: slurm-pmix-timeout
    source: "Slurm pmixp_coll_ring.c"
    prints: "pmixp_coll...collective timeout"
    may_follow: true
    means: "Slurm's PMIx plugin gave up waiting for a node's ranks."
    possible:
      "They are slow to start": "The job passes with a higher SLURM_PMIX_TIMEOUT."
      "They died, or never called MPI_Init": "Read the logs of the nodes that the next lines wait for."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
  - name: slurm-pmix-plugin
    source: "Slurm pmixp_coll.c, pmixp_server.c, pmixp_common.h etc."
    prints: ["error:...mpi/pmix...pmixp_coll", "error:...mpi/pmix...pmixp_server", "error:...mpi/pmix...pmixp_p2p_send",
      "error:...mpi/pmix...pmixp_dconn", "error:...mpi/pmix...pmixp_utils", "error:...pmixp_...mpi/pmix: ERROR",
      "error:...mpi/pmix...pmixp_dmdx"]
    may_follow: true
    means: "Slurm's PMIx plugin failed while the nodes exchanged their addresses."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The nodes cannot reach each other directly": "The job passes with SLURM_PMIX_DIRECT_CONN=false."
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
  - name: slurm-pmi2-exchange
    source: "Slurm pmi1.c, tree.c"
    prints: ["mpi/pmi2: failed to send temp kvs", "mpi/pmi2: invalid kvs seq"]
    may_follow: true
    means: "Slurm's PMI2 plugin could not pass the ranks' addresses between nodes."
    possible:
      "A node's step died or was late": "Read slurmd's log on the nodes."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
  - name: pmix-shared-store
    source: "PMIx gds_ds12_base.c, gds_ds21_base.c, pmix_deprecated.h etc."
    prints: ["PMIX ERROR...in file...gds_ds12", "PMIX ERROR...in file...gds_ds21", "PMIX ERROR...in file...dstore",
      "PMIX ERROR...in file...gds_shmem", "PMIX ERROR...in file...pmix_mmap", "PMIX ERROR...in file...pmix_shmem",
      "PMIX ERROR...in file...gds_dstore", "PMIX ERROR...in file...pmix_dstore",
      "The gds/shmem2 component attempted to attach", "PMIX ERROR...in file...ds21_lock",
      "PMIX ERROR...in file...ds12_lock"]
    may_follow: true
    means: "PMIx could not use its store in shared memory. PMIX_MCA_gds=hash does without it."
    possible:
      "The launcher's and the ranks' PMIx differ": "Compare ldd of both."
      "The ranks cannot reach its files, as from a container": "List the launcher's session folder from a rank."
      "A fault in this release of PMIx": "Repeat with the newest one."
  - name: munge-unreachable
    source: "PMIx psec_munge.c"
    prints: "munge failed to create credential: Socket communication error"
    with: "listener thread failed to start"
    cause: "PMIx could not reach munge's daemon, and so the launcher could not start its server."
    remedy: "Start munged, or set PMIX_MCA_psec=native."
  - name: pmix-security
    source: "PMIx psec_munge.c, error.c, psec_base_fns.c etc.; Slurm auth_munge.c, slurm_errno.c; Open MPI help-mca-hook-base.txt"
    prints: ["PMIX ERROR: INVALID-CREDENTIAL", "PMIX_ERR_INVALID_CRED", "psec: munge failed", "Munge decode failed",
      "Munge encode failed", "Framework: psec", "Protocol authentication error", "PMIX ERROR...in file...psec",
      "refused due to a failure to authenticate"]
    means: "A process could not prove who it is."
    possible:
      "munge is missing or not running, or its keys or clocks differ": "Run munge -n | ssh NODE unmunge. PMIX_MCA_psec=native does without."
      "The user differs inside a container": "Compare id inside and outside."
  - name: slurm-credential
    source: "Slurm slurm_errno.c, slurm_cred.c, req.c"
    prints: ["Invalid job credential", "Credential replayed", "Job credential expired",
      "Zero Bytes were transmitted or received", "Incompatible versions of client and server code",
      "Invalid Protocol Version", "Header lengths are longer than data received"]
    may_follow: true
    means: "Slurm's daemons did not accept each other's message."
    possible:
      "Their clocks or keys differ": "Run munge -n | ssh NODE unmunge."
      "Their versions differ": "Compare slurmd -V with srun -V."
      "A daemon was restarted or is overloaded": "Read slurmd's log."
  - name: slurm-unreachable
    source: "Slurm step_launch.c, slurm_errno.c, signal.c etc."
    prints: ["timeout waiting for task launch", "Socket timed out on send/recv operation",
      "Unable to contact slurm controller", "Task launch for...Communication connection failure",
      "can't find address for host", "Unable to confirm allocation for job", "Can't find an address, check slurm.conf",
      "Cannot communicate with node", "Unable to resolve \"", "step_launch_notify_io_failure",
      "io error with slurmstepd on node", "Slurmd could not connect IO"]
    may_follow: true
    means: "srun got no answer from Slurm's controller or from a node."
    possible:
      "It is down or overloaded": "Run scontrol ping and sinfo -R."
      "Its name does not resolve": "Run getent hosts on it."
      "A firewall is in the way": "Check that SrunPortRange is open between the nodes."
  - name: slurm-step-refused
    source: "Slurm slurm_errno.c, slurm_opt.c, launch.c etc."
    prints: ["Unable to create step for job", "Unable to allocate resources",
      "Requested node configuration is not available", "Memory required by task is not available",
      "Invalid generic resource (gres) specification", "Batch job submission failed",
      "SLURM_MEM_PER_...are mutually exclusive", "Job violates accounting/QOS policy",
      "set by two different environment variables"]
    means: "Slurm would not start the job or the step. The line has its reason."
    possible:
      "It asks for more than the allocation, partition or account allows": "Compare the options with scontrol show job and sinfo."
      "Inherited SLURM_* variables conflict with the options": "Read env | grep SLURM."
      "The controller did not answer": "Run scontrol ping."
  - name: slurm-step-waiting
    source: "Slurm launch.c"
    prints: ["step creation temporarily disabled", "step creation still disabled"]
    without: "Step created for"
    may_follow: true
    means: "Slurm cannot start this step yet."
    possible:
      "An earlier step holds the cores, memory or GPUs": "Read squeue -s, and try --overlap or --exact."
      "The nodes are not ready, as during a prolog": "Read sinfo."
  - name: slurm-task-setup
    source: "Slurm task.c, spank.c, slurm_errno.c etc."
    prints: ["TaskProlog failed", "--task-prolog failed", "Failed to invoke spank plugin stack",
      "spank: required plugin...failed", "Error configuring interconnect", "Unable to attach to interconnect",
      "Job prolog failed", "spank: Failed to open", "srun: error: Plug-in initialization failed"]
    may_follow: true
    means: "Slurm failed to set the task up, before the program started."
    possible:
      "A prolog failed": "Run it by hand on that node."
      "A plugin failed, or its configuration is wrong": "Read the lines above, and slurmd's log."
  - name: slurm-gpu-binding
    source: "Slurm gres.c"
    prints: "does not specify any devices within the allocation"
    role: warning
    means: "--gpu-bind chose no GPU of this job for a task, so Slurm gave it the first. The task's cores are not those that gres.conf lists for the job's GPUs, or the map names other GPUs."
    remedy: "Use --gpus-per-task or --gpu-bind=none, or mend Cores in gres.conf."
  - name: working-folder
    source: "Open MPI odls_alps_module.c, help-orterun.txt; Slurm mgr.c; MPICH pmip_cb.c"
    prints: ["couldn't chdir to", "unable to change wdir to", "wdir-not-found",
      "change to the specified working directory"]
    fatal_with: ["execve(): ", "unable to launch", "wdir-not-found", "unable to change wdir", "Exited with exit code"]
    role: warning
    means: "A rank could not enter its working folder."
    possible:
      "It does not exist on that node": "List it there, or pass --wdir or --chdir."
      "It is closed to the job": "Read its rights on that node."
  - name: launcher-option
    source: "PRRTE help-prte-rmaps-base.txt, help-schizo-base.txt, help-prte-hwloc-base.txt etc.; glibc libc.so; Open MPI help-orterun.txt, cmd_line.c; PMIx help-cli.txt; MPICH args.c"
    prints: [": Error: unknown option", "An unrecognized option was included on the", "srun: unrecognized option",
      "policy is not recognized", "directive is not recognized", "match_arg...unrecognized argument",
      "request contains an unrecognized modifier", "contains an unrecognized qualifier",
      "An invalid value was given for the number of processes per resource",
      "doesn't match the required syntax of #:object", "could not find anything to do",
      "command line that requires an argument", "mpirun: unrecognized option", "mpiexec: unrecognized option",
      "prterun: unrecognized option", "srun: invalid option", "command line option was listed more than once",
      "includes too many instances of the following option", "that requires a value, but",
      "is not supported in combination with", "mapping directive cannot be combined with a binding",
      "provided command line option requires passing two values", "multiple applications specified on the command line",
      "options were given, but the number of processes", "unable to identify the proxy for your command",
      "proc-per-resource request is not correct"]
    means: "The launcher refused an option or its value."
    possible:
      "It is mistyped, or conflicts with another": "Compare it with mpirun --help."
      "It belongs to another MPI or version": "Run mpirun --version. -x and --mca are Open MPI's; -genv and -ppn are Hydra's."
      "Open MPI cannot find its own components": "It refuses even -n. Check OPAL_PREFIX."
  - name: help-message-garbled
    source: "Open MPI errmgr_base_fns.c"
    prints: "ORTE_ERROR_LOG: ...show_help.c"
    role: echo
    means: "mpirun lost a rank's message to the user, as some releases do after MPI_Abort or an MPI error."
    remedy: "Read the program's own output, and mpirun's exit code, which is the one given to MPI_Abort or the MPI's error class."
  - name: pmix-no-compression
    source: "PMIx help-pcompress.txt"
    prints: "unable to find a usable compression library"
    role: warning
    means: "PMIx was built without zlib, which only slows the start of large jobs."
    remedy: "Build it with zlib, or set PMIX_MCA_pcompress_base_silence_warning=1."
  - name: nodes-differ
    source: "Open MPI help-plm-base.txt, help-mpi-runtime.txt, ess_alps_module.c"
    prints: ["does not currently support multi-endian", "configured without support for heterogeneous architectures",
      "Data unpack had inadequate space in file...nidmap"]
    may_follow: true
    means: "The launcher could not square one node's data with another's."
    possible:
      "The nodes differ in architecture or layout": "Compare lscpu."
      "Their builds of the MPI or hwloc differ": "Compare ompi_info."
  - name: mixed-mpi-versions
    source: "Open MPI opal_init.c, error.c, help-pmix-base.txt etc.; PMIx bfrop_base_unpack.c, pmix_client_connect.c, pmix_deprecated.h; PRRTE help-prted.txt, help-prte-runtime.txt; MPICH pmiserv_cb.c"
    prints: ["detected a mismatch in versions between two processes", "An unexpected version of PMIx was loaded",
      "A version of PMIx was detected that is too old", "UNPACK-PAST-END", "UNPACK-INADEQUATE-SPACE", "PACK-MISMATCH",
      "Data unpack would read past end of buffer", "Data unpack had inadequate space", "Data unpack failed",
      "UNPACK-PMIX-VALUE: UNSUPPORTED TYPE", "PMIX ERROR...in file...bfrop_base_unpack", "PMIX_ERR_UNPACK_",
      "PMIX_ERR_PACK_MISMATCH", "OPAL dss:unpack: got type", "Pack data mismatch",
      "A compressed message was received by the Open MPI run time", "Framework: ess",
      "tcp_peer_recv_connect_ack: received different version", "invalid header type",
      "does not meet the minimum supported", "A compressed message was received that could not be",
      "A received msg header indicates a size that is too large",
      "host RM failed to provide all the job-level information", "Unrecognized PMI...command",
      "usock_peer_send_connect_ack failed"]
    may_follow: true
    means: "One process could not read another's message."
    possible:
      "They run different versions of Open MPI or PMIx": "Compare mpirun --version and ldd of the program, on every node and inside any container."
      "One version was built in two ways, as with and without zlib": "Compare ldd of libopen-rte and libpmix, and ompi_info --config, between the nodes."
      "A fault in this release of PMIx or Open MPI": "It fails on one node too. Try PMIX_MCA_gds=hash."
      "Something else connected to the launcher's port": "Look for a scanner or another job at that time."
  - name: pmix-handshake-timeout
    source: "PMIx error.c"
    prints: "PMIX TEMPORARILY UNAVAILABLE"
    may_follow: true
    means: "The launcher's PMIx server did not answer a rank in time."
    possible:
      "The node is overloaded as its ranks start": "The job passes with fewer, or a higher PMIX_MCA_ptl_tcp_handshake_wait_time."
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
  - name: pmix-server-unreachable
    source: "Open MPI opal_init.c, rte_pmix_module.c, crs_base_fns.c etc.; MPICH errnames.txt, test_pmi2.c, mpir_pmi.c etc.; PMIx error.c, abi_with_init.c, ptl_base_connect.c etc."
    prints: ["OPAL ERROR: Unreachable in file", "OPAL ERROR: Not initialized in file", "OPAL ERROR: Error in file pmix",
      "PMIX ERROR: UNREACHABLE in file...client", "PMIX ERROR: PMIX_ERR_UNREACH in file...client",
      "PMIx_Init failed for the following reason", "Unable to start a daemon on the local node", "ompi_rte_init failed",
      "PMI_Init returned", "getting local rank failed", "orte_ess_init failed",
      "PMIX ERROR...in file...ptl_base_connect", "PMIX ERROR...in file...ptl_tcp.c", "pmix init failed",
      "PMI_Get_appnum returned", "PMI2_Init returned", "PMIx_Init returned", "PMIX_Init returned",
      "PMI_KVS_Get returned", "MPIR_pmi_init(", "It looks like MPI runtime init failed"]
    last_resort: true
    means: "A rank could not start with its launcher's PMI or PMIx server."
    possible:
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
      "srun's --mpi type does not fit the MPI": "Try each type in srun --mpi=list."
      "There is no launcher, and the MPI could not start its own": "The job passes under mpirun -n 1."
      "A container hides the server's socket": "The job passes on the host."
  - name: pmix-exchange-timeout
    source: "Open MPI help-orted.txt, opal_init.c; PMIx error.c, group_invite.c; PRRTE error.c"
    prints: ["A request has timed out and will therefore fail", "PMIX ERROR: TIMEOUT", "PMIX_ERR_TIMEOUT",
      "ORTE_ERROR_LOG: Timeout", "PRTE ERROR: Timeout", "a lack of room in the tracking array"]
    may_follow: true
    means: "The launcher gave up waiting for a rank or a node."
    possible:
      "It is only slow, or the job is large": "The job passes with higher pmix_server_max_wait and pmix_base_exchange_timeout."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: pmix-listener
    source: "PMIx ptl_base_listener.c, help-pmix-server.txt, help-ptl-base.txt"
    prints: ["The PMIx server's listener thread failed to start", "listen_thread: accept() failed",
      "No sockets were able to be opened on the available protocols", "pmix_server_listener.c:...bind() failed",
      "listener...bind() failed", "unable to setup a rendezvous point"]
    may_follow: true
    means: "The launcher could not start the server that its ranks connect to."
    possible:
      "No network interface is up": "Run ip addr in the job."
      "TMPDIR is missing, full, not writable or too long": "The job passes with TMPDIR=/tmp."
      "PMIx's security plugin failed": "The job passes with PMIX_MCA_psec=native."
  - name: mpi-installed-elsewhere
    source: "Open MPI show_help.c"
    prints: "help-...: No such file or directory"
    fatal_with: ["_init:startup:internal-failure", "-exec-failed"]
    role: warning
    may_follow: true
    means: "Open MPI cannot find its own help files."
    possible:
      "It was moved after it was built": "The job passes with OPAL_PREFIX set to where it is now."
      "Only its libraries were installed or copied": "Look for share/openmpi beside them."
  - name: daemon-no-way-back
    source: "Open MPI error_strings.c"
    prints: "No OOB path to target"
    may_follow: true
    means: "A daemon has no address at which to reach mpirun."
    possible:
      "Open MPI 4.1.5 runs with PMIx 4.2.3": "Read both versions, and use 4.1.6 or later."
      "No allowed interface joins the nodes": "Compare oob_tcp_if_include with ip addr."
  - name: daemon-launch
    source: "Open MPI help-errmgr-base.txt, help-plm-base.txt, help-orterun.txt etc.; MPICH mpiexec.c, sock.c; Intel MPI mpiexec.hydra"
    prints: ["unable to reliably start one or more daemons", "has lost communication with a remote daemon",
      "daemon has unexpectedly failed after launch", "A daemon died unexpectedly",
      "does not know how to route a message to the specified daemon",
      "A process or daemon was unable to complete a TCP connection",
      "unable to establish a communication connection to the specified daemon", "unable to connect from \"...\" to \"",
      "A critical communication path was lost", "No available launching agents were found",
      "A daemon has no recorded node", "/ node-died", "/ failed-daemon", "/ no-path", "daemon-died-",
      "srun returned non-zero exit status", "failed to spawn a daemon", "failed to start the daemons on the nodes",
      "required daemon terminated during execution", "Unable to run bstrap_proxy",
      "error setting up the bootstrap proxies", "error setting up the boostrap proxies",
      "send a message to a process whose address is unknown", "unable to determine the status of the daemons"]
    last_resort: true
    means: "The launcher could not start its daemon on a node, or lost it."
    notes:
      "unable to complete a TCP connection": "The daemon started but could not connect back, which points to a firewall or a wrong interface."
    possible:
      "Remote login fails": "Run hostname under the same launcher, with --mca plm_base_verbose 10."
      "The daemon or its libraries are missing or different there": "Run ssh NODE orted --version (or prted), and start mpirun by its full path."
      "The daemon cannot connect back": "Name the interface with --mca oob_tcp_if_include, and try nc between the nodes."
      "The node died or ran out of memory": "Read its uptime and dmesg."
  - name: launcher-mismatch
    source: "OSU osu_acc_latency.c, osu_allgather.c; UCX perftest.c; fabricbench parse_settings.c"
    prints: ["This test requires exactly two processes", "needs 2 ranks but has 1",
      "This test requires at least two processes", "This test should run with exactly 2 processes"]
    means: "The test got another number of ranks than it needs."
    possible:
      "The launcher was asked for another number": "The line is printed once."
      "The launcher belongs to another MPI, so each rank is alone": "The line is printed once for each rank."
  - name: library-missing
    source: "glibc ld.so"
    prints: "error while loading shared libraries: ...cannot open shared object file: No such file"
    cause: "The loader did not find a library that the program needs."
    remedy: "Run ldd on the program on that node, and pass LD_LIBRARY_PATH to the ranks (mpirun -x)."
  - name: library-mismatch
    source: "glibc ld.so, ld.so"
    prints: ["symbol lookup error", ": version `...' not found", "OSError: lib...cannot open shared object file",
      "ImportError: ...undefined symbol", "ImportError: ...cannot open shared object file",
      "error while loading shared libraries"]
    unless: "(ignored)"
    means: "A library could not be loaded, or lacks something that is needed."
    possible:
      "Another version of it was found first": "Run ldd -r on the file that the line names."
      "It is not installed on that node, or not on the path": "ldd says not found."
      "The program was built on a newer system": "Build it on this one."
  - name: launcher-pipes
    source: "Open MPI help-orterun.txt, error_strings.c, orte_quit.c; PMIx pmix_deprecated.h; UCX sock.c"
    prints: ["Error: pipe function call failed", "Error: reading tty attribut", "system limit exceeded on number of",
      "maximal number of files that could be opened", "sys-limit-pipe", "sys-limit-sockets",
      "limit on number of pipes a process can open", "limit on number of network connections a process can open",
      "PMIX_ERR_SYS_LIMITS_PIPES", "PMIX_ERR_SYS_LIMITS_FILES"]
    means: "The launcher could not make the pipes for a rank's input and output."
    possible:
      "The limit on open files is reached": "Compare ulimit -n with the entries in /proc/PID/fd."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: program-missing
    source: "Open MPI help-orterun.txt, orte_quit.c, help-mpirun.txt etc.; Slurm task.c; bash; dash; MPICH launch.c; fabricbench process.c"
    prints: ["cannot run ...: No such file", "execvp error on file",
      "unable to launch the specified application as it could not", "execve(): ...: No such file",
      "was unable to find the specified executable file", "could not access or execute an executable",
      "was unable to start the specified application", "execve(): ...: Permission denied",
      "No executable was specified on the", "execve(): ...: Exec format error", "mpirun: not found",
      "mpirun: command not found", "mpiexec: not found", "mpiexec: command not found", "exe-not-found",
      "exe-not-accessible", "via the \"execve\" system call but failed", "execve(): bad interpreter",
      "srun: command not found", "Unable to open the appfile", "unable to find an underlying prterun",
      "A system-required executable either could not be found",
      "singleton application was not able to find an executable", "could not execute the underlying prterun",
      "The specified fork agent was not found"]
    may_follow: true
    means: "A program could not be started."
    possible:
      "It is not at that path, or on the PATH, on that node": "Run ls -l on it under the same launcher."
      "It is not executable there, or its interpreter is missing": "Run file on it."
      "A stray argument was taken for its name": "Read the name in the message."
  - name: illegal-instruction
    source: "glibc libc.so; GCC libgfortran.so; UCX init.c; fabricbench crash.c"
    prints: ["Illegal instruction", "SIGILL:", "SIGILL in rank", "was compiled with...but CPU does not support"]
    kind: crash
    means: "A rank met an instruction that it could not run."
    possible:
      "The program or a library was built for a newer processor": "Compare the instruction, in gdb, with the flags in /proc/cpuinfo."
      "The program reached a trap that its compiler put there": "The instruction is ud2."
  - name: floating-point-trap
    source: "GCC libgfortran.so; glibc libc.so; fabricbench crash.c"
    prints: ["Floating point exception", "Floating-point exception", "SIGFPE:", "SIGFPE in rank"]
    unless: "trapping"
    kind: crash
    means: "Arithmetic trapped. The library that printed it need not be at fault."
    possible:
      "An integer was divided by zero": "Read the top frame."
      "The program turned floating-point traps on": "It passes with them off, or on only after MPI_Init."
  - name: scheduler-signal
    source: "Open MPI ess_base_std_orted.c; glibc libc.so"
    prints: ["mpirun: Forwarding signal", "mpiexec: Forwarding signal", "User defined signal 2"]
    may_follow: true
    means: "The launcher passed a signal on."
    possible:
      "The scheduler gave notice of a limit": "Read its record of the job."
      "A person or a script sent it": "The record shows no limit reached."
  - name: time-limit
    source: "OpenPBS mom_main.c; IBM's LSF manual, termination reasons; Slurm req.c; Open MPI help-orterun.txt; glibc libc.so; MPICH pmiserv_pmci.c"
    prints: ["DUE TO TIME LIMIT", "job killed: walltime",
      "The user-provided time limit for job execution has been reached", "TERM_RUNLIMIT", "TERM_CPULIMIT",
      "job killed: cput", "CPU time limit exceeded", "APPLICATION TIMED OUT"]
    may_follow: true
    means: "The job was ended at its time limit."
    possible:
      "It needed more time": "It was still printing progress at the end."
      "It hung": "Its output had stopped long before. Take backtraces of a stuck run."
  - name: node-failure
    source: "Slurm req.c, step_launch.c"
    prints: ["DUE TO NODE FAILURE", "Node failure on"]
    may_follow: true
    means: "The scheduler lost a node."
    possible:
      "The node crashed or ran out of memory": "Read its uptime and system log."
      "Only slurmd or its network stopped answering": "Read sinfo -R and slurmd's log."
  - name: preempted
    source: "Slurm req.c; IBM's LSF manual, termination reasons"
    prints: ["DUE TO PREEMPTION", "TERM_PREEMPT"]
    cause: "The scheduler gave the job's nodes to a job of higher priority."
    remedy: "Submit it again, to a partition or QOS that is not preempted."
  - name: job-cancelled
    source: "IBM's LSF manual, termination reasons; Slurm signals.c, req.c; MPICH mpiexec.c"
    prints: ["TERM_OWNER", "TERM_ADMIN", "TERM_FORCE_", "DUE TO JOB REQUEUE",
      "Sending Ctrl-C to processes as requested", "srun: interrupt (one more", "srun: sending Ctrl-C"]
    role: echo
    means: "A person or the scheduler ended the job. If it had hung, the log does not say why."
    remedy: "Read the job's last lines, and the scheduler's record of it."
  - name: out-of-memory-kill
    source: "Slurm jobacct_gather.c, task_cgroup_memory.c, mgr.c etc.; OpenPBS mom_main.c; IBM's LSF manual, termination reasons"
    prints: ["task ...: Out Of Memory", "oom-kill event", "Exceeded job memory limit", "exceeded memory limit",
      "oom_kill event", "TERM_MEMLIMIT", "TERM_SWAP", "job killed: mem", "job killed: vmem", "job killed: pvmem",
      "OOM Killed"]
    kind: crash
    cause: "A process was killed because the job or the node reached its limit on memory."
    remedy: "Ask for more memory, or use smaller sizes: an alltoall buffer is ranks times size."
  - name: program-error
    source: "Python libpython3.so; GCC libgfortran.so; firemodels/fds#1502"
    prints: ["ModuleNotFoundError:", "FileNotFoundError:", "Fortran runtime error:", "forrtl: severe (",
      "AttributeError:", "TypeError:", "NameError:", "KeyError:", "IndexError:", "SyntaxError:"]
    unless: ["severe (174)", "severe (168)"]
    without: ["Exception ignored", "NCCL error", "NCCL WARN", "UCX ERROR"]
    may_follow: true
    means: "The program stopped on an error that the line names."
    possible:
      "Its code or its input is wrong": "It fails with one rank too."
      "The nodes' files or environments differ": "Only some ranks have the error."
      "An earlier call failed, and this one had no chance": "Read the first error in the log."
  - name: program-aborted
    source: "Open MPI help-mpi-api.txt; MPICH init_impl.c"
    prints: ["MPI_ABORT was invoked", "application called MPI_Abort", "/ mpi-abort"]
    without: ["NCCL WARN", "NCCL failure", "NCCL error", "UCX ERROR", "Caught signal", "fabricbench:", "fb_...: error:",
      "osu_...: error:"]
    may_follow: true
    means: "A rank called MPI_Abort."
    possible:
      "The program found an error of its own": "Read its message, above this or in that rank's output file."
      "A library under it gave up": "Take a backtrace at MPI_Abort."
  - name: rank-stopped
    source: "fabricbench watchdog.c"
    prints: "stopped making progress: its process is stopped or gone"
    kind: hang
    means: "The rank that the line names stopped running, and its peers waited for it."
    possible:
      "A debugger, job control or a frozen cgroup stopped it": "ps shows it in state T or D."
      "It has exited": "Read its last lines, and dmesg."
  - name: rank-killed
    source: "PyTorch __init__.py, spawn.py; MPICH mpiexec.c, pmiserv_cb.c; Open MPI help-orterun.txt; Slurm launch.c; public logs of Intel MPI; ufs-community/ufs-weather-model#3186"
    prints: ["exited on signal 9", "Killed (signal 9)", "EXIT CODE: 9", "task ...: Killed", "KILLED BY SIGNAL: 9",
      "Signal 9 (SIGKILL) received", "terminated with signal SIGKILL", "exitcode: -9", "exitcode : -9",
      "died from signal 9"]
    without: ["KILLED BY SIGNAL: 11", "KILLED BY SIGNAL: 6 "]
    may_follow: true
    kind: crash
    means: "A rank got SIGKILL."
    possible:
      "Memory ran out": "Look for oom in dmesg on that node, and read the job's peak in the scheduler's record."
      "The launcher ended it after another rank failed": "Look for an earlier error."
      "The scheduler or a person ended it": "Read the scheduler's record of the job."

  # Messages with no entry above, by the kind of call and its error
  - name: collectives-library-failed
    source: "Open MPI coll_hcoll.h, coll_ucc.h; MPICH mpid_ucc.h; UCC worker_ucc.c"
    prints: ["UCC ERROR", "TL_UCP ERROR", "Error: ...coll_hcoll", "Error: ...coll_ucc"]
    last_resort: true
    means: "hcoll or UCC, which take collectives over from the MPI, reported an error."
    possible:
      "The fault is theirs": "The job passes with --mca coll ^hcoll,ucc."
      "The network under them failed": "It still fails without them."
  - name: verbs-unsupported
    source: "glibc libc.so"
    prints: ["not supported", "Function not implemented"]
    beside: ["ibv_", "mlx5dv_", "rdma_", "efadv_"]
    last_resort: true
    means: "A call on the adapter is not supported."
    possible:
      "This adapter lacks the feature": "The job passes on another adapter or transport."
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
  - name: verbs-forbidden
    source: "glibc libc.so"
    prints: ["Permission denied", "Operation not permitted"]
    beside: ["ibv_", "mlx5dv_", "rdma_", "efadv_"]
    last_resort: true
    means: "A call on the adapter was forbidden."
    possible:
      "The job lacks the rights to the device": "List /dev/infiniband in the job."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: verbs-resources
    source: "glibc libc.so"
    prints: ["Cannot allocate memory", "Resource temporarily unavailable", "No space left on device"]
    beside: ["ibv_", "mlx5dv_", "rdma_", "efadv_"]
    last_resort: true
    means: "A call on the adapter ran out of a resource."
    possible:
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The adapter has run out of queues or keys": "The job passes with fewer ranks a node."
  - name: verbs-call-failed
    source: "UCX ib_device.c, ib_mlx5_dv.c, rdmacm_cm.c"
    prints: ["ibv_...failed", "mlx5dv_...failed", "rdma_...failed", "ibv_...returned"]
    beside: ["UCX ERROR", "NCCL WARN", "Call to "]
    unless: ["ibv_dealloc_pd", "ibv_destroy_", "ibv_dereg_mr"]
    last_resort: true
    means: "The adapter's driver refused the call that the line names."
    possible:
      "The adapter's firmware, driver and libraries do not fit together": "ib_write_bw fails too, or dmesg has the adapter's errors. Compare ibv_devinfo with a working node."
      "The library passed something that this adapter does not take": "ib_write_bw passes. Try the newest UCX or NCCL."
  - name: network-unreachable
    source: "glibc libc.so"
    prints: ["No route to host", "Network is unreachable", "Cannot assign requested address"]
    unless: ["[W", "retry"]
    last_resort: true
    means: "An address could not be reached or used."
    possible:
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
  - name: connection-failed
    source: "glibc libc.so"
    prints: ["Connection refused", "Connection timed out"]
    beside: ["UCX ERROR", "NCCL WARN", "PMIX ERROR", "ORTE_ERROR_LOG", "PRTE ERROR", "OPAL ERROR", "slurmstepd: error",
      "srun: error", "[mpiexec@", "[proxy:", "btl_tcp", "NET/", "connect"]
    unless: ["[W", "retry"]
    last_resort: true
    means: "A peer did not take a connection, or stopped answering on it."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
      "A firewall is in the way": "Try nc between the two nodes, on a high port."
  - name: access-denied
    source: "glibc libc.so; PMIx error.c, pmi1.c"
    prints: ["Permission denied", "Operation not permitted", "NO-PERMISSIONS", "PMIX_ERR_NO_PERMISSIONS"]
    beside: ["UCX ERROR", "NCCL WARN", "PMIX ERROR", "ORTE_ERROR_LOG", "PRTE ERROR", "OPAL ERROR", "slurmstepd: error",
      "srun: error", "[mpiexec@", "[proxy:", "btl_tcp", "NET/"]
    last_resort: true
    means: "The call that the line names was forbidden."
    possible:
      "A file or folder belongs to another user": "Read its owner and rights."
      "A container or a sandbox forbids or hides it": "The same command passes on the host."
  - name: system-call-absent
    source: "glibc libc.so"
    prints: ["Function not implemented", "Protocol not available", "Address family not supported",
      "Protocol not supported"]
    beside: ["UCX ERROR", "NCCL WARN", "PMIX ERROR", "ORTE_ERROR_LOG", "PRTE ERROR", "OPAL ERROR", "slurmstepd: error",
      "srun: error", "[mpiexec@", "[proxy:", "btl_tcp", "NET/"]
    last_resort: true
    means: "The call or the option that the line names is not available."
    possible:
      "The kernel lacks it, as WSL 1, gVisor and emulators do": "The job passes on a full Linux kernel."
      "A module or a protocol, such as IPv6, is turned off": "Read lsmod and ip addr."
  - name: launcher-resources
    source: "PMIx error.c, pmix_bitmap.c, modex_twice.c; Open MPI opal_init.c"
    prints: ["OUT-OF-RESOURCE", "PMIX_ERR_OUT_OF_RESOURCE", "PMIX_ERR_NOMEM", "Out of resource"]
    beside: ["UCX ERROR", "NCCL WARN", "PMIX ERROR", "ORTE_ERROR_LOG", "PRTE ERROR", "OPAL ERROR", "slurmstepd: error",
      "srun: error", "[mpiexec@", "[proxy:", "btl_tcp", "NET/", "Returned"]
    last_resort: true
    means: "The MPI or its launcher reports that a resource ran out."
    possible:
      "The limit on open files is reached": "Compare ulimit -n with the entries in /proc/PID/fd."
      "TMPDIR or /dev/shm is full": "Run df for both on that node."
      "A component failed to start, and this is only its code": "Read the lines above, or raise that framework's verbosity."
  - name: cuda-driver-error
    source: "CUDA libcudart.so, cuda.h"
    prints: ["unknown error", "CUDA_ERROR_UNKNOWN", "OS call failed or operation not supported"]
    beside: ["Cuda failure", "CUDA failure", "CUDA error", "HIP failure", "UCX ERROR cu", "CUDA_ERROR"]
    last_resort: true
    means: "The GPU's driver failed without saying why."
    possible:
      "The host, container or virtual machine does not support NCCL's cuMem allocations": "The job passes with NCCL_CUMEM_HOST_ENABLE=0, or with NCCL_CUMEM_ENABLE=0."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
  - name: cuda-after-exit
    source: "CUDA libcudart.so, cuda.h"
    prints: ["driver shutting down", "CUDA_ERROR_DEINITIALIZED", "cudaErrorCudartUnloading"]
    last_resort: true
    means: "CUDA was called while the process was exiting."
    possible:
      "A thread or a destructor outlived main": "The program had finished its work. Call MPI_Finalize and join threads before it returns."
      "The process was exiting on an error": "Read the first error in the log."
  - name: cuda-wrong-device
    source: "CUDA libcudart.so, cuda.h"
    prints: ["invalid resource handle", "CUDA_ERROR_INVALID_HANDLE"]
    last_resort: true
    means: "CUDA refused a handle."
    possible:
      "The GPU was chosen too late, or another one is current on this thread": "Call cudaSetDevice and cudaFree(0) before MPI_Init, and on each thread that communicates."
      "The stream or event had been destroyed": "Run under compute-sanitizer."
  - name: mpi-cuda-call
    source: "Open MPI help-mpi-common-cuda.txt, opal_datatype_cuda.c; UCX cuda_iface.h"
    prints: ["The call to cuMemcpy...failed", "The call to cuEvent...failed", "The call to cuStream...failed",
      "CUDA: Error in cuMemcpy", "UCX ERROR cuMemcpy...failed", "UCX ERROR cudaMemcpy...failed"]
    last_resort: true
    means: "A CUDA call failed inside the MPI or UCX."
    possible:
      "The pointer or the count is wrong, or an earlier kernel faulted": "Run under compute-sanitizer."
      "The GPU was chosen too late, or another one is current on this thread": "Call cudaSetDevice and cudaFree(0) before MPI_Init, and on each thread that communicates."
      "UCX mistook the kind of memory": "The job passes with UCX_MEMTYPE_CACHE=n."
  - name: ucx-endpoint-refused
    source: "UCX status.c"
    prints: "Destination is unreachable"
    beside: ["ucp_ep_create", "ucx function returned", "status -6"]
    last_resort: true
    means: "UCX found no way to a peer. UCX_LOG_LEVEL=info gives its reasons."
    possible:
      "UCX_TLS or UCX_NET_DEVICES rules it out": "The job passes with both unset."
      "The two ports are on different networks, or of different link layers": "Compare ibv_devinfo on both nodes, and name like ports in UCX_NET_DEVICES or NCCL_IB_HCA."
  - name: ucx-start
    source: "MPICH ucx_init.c, func_table.c, ucx_impl.h; UCX proto_info.c, uct_hello_world.c"
    prints: ["Failed to create UCP worker", "MPIDI_UCX_init_local", "MPIDI_UCX_mpi_init_hook", "MPIDI_UCX_init_worker",
      "uct_iface_open(...failed"]
    last_resort: true
    means: "The MPI failed as it started UCX. UCX_LOG_LEVEL=info gives the reason."
    possible:
      "One of the node's devices does not work": "Run ucx_info -d in the job, and name a good one in UCX_NET_DEVICES."
      "A UCX_* setting is wrong": "The job passes with them unset."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."

  # Crashes, by where the backtrace puts them
  - name: crash-copying-buffer
    source: "functions of UCX, Open MPI and MPICH, as UCX debug.c prints them"
    top_frame: ["ucp_dt_", "ucp_datatype_iter", "uct_am_short_fill", "_ep_am_short", "_ep_am_bcopy", "_ep_put_short",
      "ucs_memcpy_", "ucp_memcpy_", "ucp_eager_", "ucp_tag_pack", "uct_ib_mlx5_inline_copy", "opal_convertor_",
      "opal_generic_simple_", "non_overlap_copy", "opal_datatype_copy", "ompi_datatype_sndrcv", "ompi_op_", "mca_op_",
      "MPIR_Localcopy", "MPIR_Typerep_", "MPIR_SUM"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is where the MPI or UCX copies or reduces a buffer with the CPU."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
      "A fault in this release of the MPI": "Repeat with the newest one, or with another MPI."
  - name: crash-on-protected-buffer
    source: "UCX debug.c; Open MPI stacktrace.c"
    top_frame: ["libmpi", "libuc", "libopen-", "liboshmem", "mca_", "ompi_", "opal_", "(MPI", "(PMPI", "(mpi_",
      "(pmpi_", "ucp_", "uct_", "ucm_", "ucs_", "ucc_", "pmix", "PMIx", "nccl", "rccl", "libfabric", "libpsm", "hcoll",
      "hwloc", "libibverbs", "libmlx"]
    with: ["invalid permissions for mapped object", "Invalid permissions"]
    last_resort: true
    kind: crash
    means: "The MPI or UCX touched memory that is mapped, but closed to the CPU."
    possible:
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "The buffer is read-only, or the count runs past its end": "Look the failing address up in /proc/PID/maps."
  - name: crash-in-collectives-library
    source: "names in Open MPI coll/hcoll and UCC, as UCX debug.c prints them"
    top_frame: ["hcoll", "libucc", "(ucc_", "mca_coll_ucc", "(mcast_"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is inside hcoll or UCC."
    possible:
      "The fault is theirs": "The job passes with --mca coll ^hcoll,ucc."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: crash-in-hwloc
    source: "hwloc libhwloc.so, as UCX debug.c prints it"
    top_frame: ["libhwloc", "hwloc_"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is inside hwloc."
    possible:
      "Two versions of it are loaded": "Run ldd on the program, the MPI and PMIx."
      "One of its plugins fails on this node": "lstopo crashes too. Try HWLOC_COMPONENTS=-gl,-opencl,-levelzero."
  - name: crash-in-pmix
    source: "libraries of PMIx and Slurm, as UCX debug.c prints them"
    top_frame: ["libpmix", "mca_pmix", "(pmix_", "(PMIx_", "libpmi2", "libpmi."]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is inside PMIx or PMI."
    possible:
      "The MPI's PMIx does not fit the launcher's": "The job passes under the MPI's own mpirun. Compare srun --mpi=list with ldd of libmpi."
      "A fault in this release of PMIx": "Try PMIX_MCA_gds=hash, or the newest one."
  - name: crash-in-other-transport
    source: "libraries of libfabric, PSM and Open MPI, as UCX debug.c prints them"
    top_frame: ["libfabric", "libpsm", "libinfinipath", "mca_btl_ofi", "mca_mtl_", "ompi_mtl_", "mca_btl_openib",
      "mca_btl_uct"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is inside libfabric, PSM, or one of Open MPI's components for them or for verbs."
    possible:
      "That component does not fit this adapter or library": "The job passes without it: --mca btl ^ofi,openib,uct --mca mtl ^ofi,psm2."
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
  - name: crash-in-memory-hooks
    source: "functions of UCX and Open MPI, as UCX debug.c prints them"
    top_frame: ["libucm", "(ucm_", "opal_patcher", "opal_memory_", "opal_mem_hooks"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is inside the hooks with which UCX or Open MPI watch memory calls."
    possible:
      "They clash with another library": "The job passes with UCX_MEM_EVENTS=n, or --mca memory ^patcher."
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
  - name: crash-on-mpi-handle
    source: "functions of MPI, as UCX debug.c prints them"
    top_frame: ["(PMPI_Comm_rank", "(PMPI_Comm_size", "(MPI_Comm_rank", "(MPI_Comm_size", "MPI_Comm_set_errhandler",
      "MPI_Comm_dup", "MPI_Type_size", "MPI_Comm_get_attr", "MPI_Comm_c2f"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The MPI crashed in a call that mostly reads a handle."
    possible:
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
      "The handle was never set, or was freed": "Print it before the call."
  - name: crash-in-program
    source: "UCX debug.c; Open MPI stacktrace.c"
    top_frame: "("
    beside: ["(main)", "(MAIN__)", "__libc_start_"]
    unless: ["libmpi", "libuc", "libopen-", "liboshmem", "mca_", "ompi_", "opal_", "(MPI", "(PMPI", "(mpi_", "(pmpi_",
      "ucp_", "uct_", "ucm_", "ucs_", "ucc_", "pmix", "PMIx", "nccl", "rccl", "libfabric", "libpsm", "hcoll", "hwloc",
      "libibverbs", "libmlx"]
    with: ["Segmentation fault", "SIGSEGV", "signal 11"]
    last_resort: true
    kind: crash
    means: "The crash is outside MPI, UCX and NCCL, which only printed the signal."
    possible:
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
      "The stack overflowed": "The job passes with a higher ulimit -s."
      "A library is not the one that the program was built for": "Run ldd on it."
  - name: ucx-assertion
    source: "UCX log.h"
    prints: [".c:... Assertion `", ".h:... Assertion `", ".inl:... Assertion `"]
    unless: ": Assertion `"
    may_follow: true
    kind: crash
    means: "One of UCX's own checks failed."
    possible:
      "A fault in this release of UCX": "Repeat with the newest one."
      "The program overwrote memory": "Run under AddressSanitizer."
      "Threads share a worker": "The job passes with one thread."

  # Symptoms and echoes
  - name: backtrace
    source: "UCX debug.c; Open MPI stacktrace.c"
    top_frame: "("
    role: echo
    means: "The log has a backtrace. The first frame shown is where the process was."
    remedy: "Read the lines before it for the signal or the error."
  - name: library-check-failed
    source: "MPICH mpir_assert.c, mpid_abort.c; glibc libc.so; UCX assert.h"
    prints: ["Assertion failed in file", ": Assertion `...' failed", ".c:... Fatal: ", "internal ABORT - process"]
    unless: "POLLERR"
    general: true
    kind: crash
    means: "A check inside the program or a library failed. The line names its file."
    possible:
      "An earlier call failed, and this one had no chance": "Read the first error in the log."
      "A fault in the code that the line names": "Repeat with its newest release."
      "Memory was overwritten": "Run under AddressSanitizer."
  - name: heap-corruption
    source: "glibc libc.so"
    prints: ["double free or corruption", "free(): invalid pointer", "malloc(): corrupted",
      "corrupted size vs. prev_size", "corrupted double-linked list", "munmap_chunk(): invalid pointer",
      "free(): invalid next size", "free(): double free detected", "stack smashing detected", "free(): corrupted",
      "free(): invalid size", "malloc(): invalid", "malloc(): unaligned", "malloc(): unsorted",
      "malloc(): memory corruption", "malloc_consolidate(): ", "realloc(): invalid"]
    general: true
    kind: crash
    means: "The C library found memory overwritten, or freed twice. The fault may be well before this call."
    possible:
      "A buffer was freed too early, or is shorter than its count": "Run under AddressSanitizer or valgrind."
      "A fault in a library, or two versions of it are loaded": "valgrind names it. Run ldd on the program."
  - name: hang
    source: "fabricbench watchdog.c"
    prints: ["error: no progress for", "fabricbench: hang:"]
    general: true
    kind: hang
    means: "The job made no progress within --timeout."
    possible:
      "It is only slow": "It passes with a higher --timeout."
      "A rank is stuck": "The hang and frame lines show one that is elsewhere than the rest."
      "The network passes no data": "All ranks wait in the same call, and it passes with another --transport."
  - name: collective-timeout
    source: "PyTorch libtorch_cuda.so; nccl-tests common.cu"
    prints: ["Watchdog caught collective operation timeout", "Test timeout ("]
    general: true
    kind: hang
    means: "A collective did not finish in time."
    possible:
      "A rank died, is late or made another call": "Find the rank that did not report this, and read its log."
      "The network or the path between GPUs passes no data": "nccl-tests hangs on the same nodes. Try NCCL_P2P_DISABLE=1 and NCCL_IB_DISABLE=1 in turn."
  - name: fatal-signal
    source: "Open MPI stacktrace.c, help-orterun.txt; GCC libgfortran.so; MPICH mpiexec.c; UCX debug.c; public logs of Intel MPI; Python libpython3.so; bash; firemodels/fds#1502; fabricbench crash.c"
    prints: ["fabricbench: crash:", "Caught signal ... (", "*** Process received signal ***", "exited on signal",
      "Segmentation fault", "(signal 11)", "(signal 6)", "] Signal: ", "] Signal code: ", "] Failing at address",
      "*** End of error message ***", "KILLED BY SIGNAL:", "Program received signal SIG", "Fatal Python error:",
      "Aborted (core dumped)", "forrtl: severe (174)"]
    general: true
    kind: crash
    means: "A rank got a fatal signal. The library that printed it need not be at fault."
    notes:
      "invalid permissions": "Invalid permissions: the memory is mapped but closed to the CPU, as GPU memory is. Check that the MPI and UCX have GPU support."
      "address (nil)": "The address is zero: a null pointer was used."
    possible:
      "The program has a fault of its own": "Build it with -g and AddressSanitizer, and read the first of its own frames."
      "GPU memory went to an MPI or a UCX that took it for host memory": "The job passes with host buffers. Look for cuda or rocm in ompi_info, ucx_info -d and UCX_TLS, and try UCX_MEMTYPE_CACHE=n."
      "The launcher, the program and its libraries are not of one MPI": "Compare mpirun --version with ldd of the program, on every node and inside any container."
      "A fault in the MPI or a library under it": "A benchmark crashes too. fabricbench soak finds how often, and with what."
  - name: missing-finalize
    source: "Open MPI help-orterun.txt"
    prints: ["exiting improperly", "without calling \"finalize\""]
    general: true
    means: "A rank exited without MPI_Finalize."
    possible:
      "It stopped on an error": "Read that rank's last lines."
      "The program leaves the call out": "It had finished its work."
  - name: mpich-init-failed
    source: "MPICH errutil.c, errnames.txt"
    prints: ["Fatal error in internal_Init", "ucx function returned with failed status", "Fatal error in PMPI_Init",
      "Fatal error in MPI_Init", "Fatal error in ...error stack"]
    role: echo
    means: "A call failed under MPICH, or an MPI that comes from it."
    remedy: "Read the last line of the error stack, and any UCX ERROR line above it."
  - name: ompi-after-ucx
    source: "UCX status.c, ucp_request.c, ucp_mm.c etc.; Open MPI pml_ucx.c"
    prints: ["ucp_ep_create(proc=...failed", "ucx send failed", "Shared memory error", "Failed to resolve UCX endpoint",
      "failed to register user buffer", "failed to register address", "mm ep failed to connect to remote FIFO",
      "Failed to allocate memory pool", "Destination is unreachable"]
    role: echo
    means: "This follows an error of UCX."
    remedy: "Read that error."
  - name: completion-failed
    source: "NCCL gin.cc, p2p_resiliency.cc"
    prints: ["Got completion from peer", "ompletion with error"]
    role: echo
    means: "An adapter reported that a transfer failed. Its status, on this line or the next, says how."
    remedy: "Test that pair of nodes with ib_write_bw, and read the port counters."
  - name: nccl-cuda-failure
    source: "NCCL checks.h"
    prints: "Cuda failure"
    general: true
    means: "A CUDA call failed inside NCCL. NCCL_DEBUG=INFO shows which."
    possible:
      "The ranks cannot see each other's GPUs": "Run nvidia-smi -L in each rank. In Slurm, try --gpus-per-node with --gpu-bind=none."
      "This NCCL does not fit the driver or the GPU": "Compare its CUDA version with nvidia-smi, and run nccl-tests."
      "The GPU or its driver is in a bad state": "Look for Xid lines in dmesg, and run a CUDA sample on that GPU."
  - name: nccl-system-error
    source: "PyTorch libtorch_cuda.so; NCCL init.cc"
    prints: ["ncclSystemError", "unhandled system error"]
    role: echo
    means: "A system call failed inside NCCL. With NCCL_DEBUG=WARN, a line says which."
    possible:
      "/dev/shm is too small or full": "Run df /dev/shm inside the job. In Docker, raise --shm-size."
      "An interface was chosen that does not join the nodes, such as docker0": "Find the line's address in ip addr, and name another (UCX_NET_DEVICES, NCCL_SOCKET_IFNAME, btl_tcp_if_include)."
      "The limit on locked memory is too low": "Run ulimit -l inside the job. Set it to unlimited where jobs start (slurmd's unit, docker --ulimit memlock=-1)."
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
  - name: nccl-cuda-error
    source: "PyTorch libtorch_cuda.so; NCCL init.cc"
    prints: ["ncclUnhandledCudaError", "unhandled cuda error"]
    role: echo
    means: "A CUDA call failed inside NCCL. With NCCL_DEBUG=WARN, a line says which."
    possible:
      "The GPU is full": "Watch nvidia-smi during the job, for other processes and for ranks that share a GPU."
      "This NCCL does not fit the driver or the GPU": "Compare its CUDA version with nvidia-smi, and run nccl-tests."
      "The ranks cannot see each other's GPUs": "Run nvidia-smi -L in each rank. In Slurm, try --gpus-per-node with --gpu-bind=none."
      "The host, container or virtual machine does not support NCCL's cuMem allocations": "The job passes with NCCL_CUMEM_HOST_ENABLE=0, or with NCCL_CUMEM_ENABLE=0."
  - name: nccl-usage-error
    source: "PyTorch libtorch_cuda.so"
    prints: ["ncclInvalidUsage", "NCCL error in...invalid usage", "NCCL failure...invalid usage",
      "NCCL error: invalid usage"]
    role: echo
    means: "NCCL refused how it was used. With NCCL_DEBUG=WARN, a line says why."
    possible:
      "Two ranks have the same GPU": "Print each rank's device."
      "The ranks' calls or settings differ": "Compare their lines under NCCL_DEBUG=INFO."
      "This NCCL needs a newer driver": "Compare its CUDA version with nvidia-smi."
  - name: nccl-call-failed
    source: "PyTorch libtorch_cuda.so; nccl-tests common.h"
    prints: ["Test failure common.cu", "ncclInternalError", "ncclRemoteError", "NCCL error in", "NCCL failure",
      "NCCL Error", "NCCL error:"]
    role: echo
    means: "A call of NCCL failed. The reason is in an earlier NCCL WARN line, perhaps on another rank."
    remedy: "If there is none, run again with NCCL_DEBUG=WARN."
  - name: peer-exited
    source: "NCCL proxy.cc, gin.cc, socket.cc etc.; MPICH socksm.c, errnames.txt, pmiserv_common.c etc.; Open MPI help-mpi-btl-tcp.txt, btl_openib_component.c; glibc libc.so; PMIx error.c, abi_with_init.c; UCX status.c; PyTorch libtorch_cpu.so; perftest perftest_communication.c; rdma-core enum_strs.c"
    prints: ["Connection reset by remote peer", "Connection closed by remote peer", "Connection reset by peer",
      "peer process has unexpectedly disconnected", "Got completion...error 5,", "Got completion...status=5 ",
      "Got completion...IBV_WC_WR_FLUSH_ERR", "revents & POLLERR", "Socket recv failed while polling",
      "Failed to execute operation...from rank", "Communication error with rank", "Proxy Call to rank...failed",
      "Error encountered progressing operation", "assert (!closed) failed", "PMIX ERROR: UNREACHABLE in file...server",
      "PMIX_ERR_UNREACH in file...server", "Broken pipe", "Connection closed by peer", "Couldn't read remote address",
      "Work Request Flushed Error", "WORK REQUEST FLUSHED ERROR", "/ peer hung up",
      "remote process exited or there was a network error", "unable to write data to proxy",
      "HYDU_sock_write...write error"]
    role: echo
    means: "A peer closed its connection."
    possible:
      "The peer had already failed": "Look for an earlier error in that rank's log, and in dmesg on its node."
      "The peer finished without waiting for this rank": "Its log ends normally."
      "The network dropped the connection": "Both ends report it, and neither has an earlier error."
  - name: unclean-shutdown
    source: "UCX ib_md.c, mpool.c, tag_match.c etc."
    prints: ["was not returned to mpool", "was not matched", "ucs_recursive_spinlock_destroy() failed",
      "was not set in ucs", "ibv_dealloc_pd() failed", "ibv_destroy_...failed", "ibv_dereg_mr() failed"]
    role: echo
    means: "Requests, messages or locks were left at shutdown."
    remedy: "If nothing failed earlier, complete all requests before finalizing."
  - name: bad-termination
    source: "MPICH pmiserv_cb.c, mpiexec.c"
    prints: ["BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES", "YOUR APPLICATION TERMINATED WITH THE EXIT STRING"]
    role: echo
    means: "A rank died; exit code 134 is an abort."
    remedy: "Read that rank's last lines."
  - name: job-aborted
    source: "Open MPI errhandler_predefined.c, help-orterun.txt, help-errmgr-base.txt etc.; Slurm launch.c, step_launch.c, req.c; MPICH init_impl.c, persist_wait.c, demux_poll.c; PyTorch __init__.py"
    prints: ["*** An error occurred in", "*** MPI_ERRORS_ARE_FATAL", "*** and potentially your MPI job",
      "*** and MPI will try to terminate", "MPI_ABORT was invoked", "Local abort before MPI_INIT completed",
      "failed for some reason; your parallel process", "Primary job terminated normally",
      "detected that one or more processes exited with non-zero status", "srun: error: ...Exited with exit code",
      "Job step aborted", "CANCELLED AT", "have sent help message", "has sent help message",
      "to see all help / error messages", "called MPI_Abort", "*** MPI_ERR_OTHER", "*** MPI_ERR_INTERN",
      "*** reported by process", "error waiting for event", "callback returned error status", "PML add procs failed",
      "a non-zero exit code. Per user-direction", "the job to be terminated. The first process",
      "invoking MPI_ABORT causes", "ChildFailedError", "launch failed: Unspecified error",
      "aborted before step completely launched", "This may have caused other processes", "Your MPI job will now abort",
      "total processes failed to start", "abort is already in progress", "FORCE-TERMINATE AT",
      "noticed that the job aborted", "unable to cleanly terminate the daemons", "job terminated normally, but",
      "SHMEM_ABORT was invoked", "A SHMEM process is aborting at a time"]
    role: echo
    means: "The MPI or the launcher ended the job after a failure, or sums up what was printed."
    remedy: "Read the first error above it."
