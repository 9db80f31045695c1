# What failed MPI jobs print, and why. `fabricbench doctor --log`, `run` and `soak` read this table.
# A site adds its own in a file of the same form, named by FABRICBENCH_SIGNATURES or --signatures.
#
#   prints  one or more texts, any of which matches; "..." stands for anything
#   with    a text that must be somewhere in the log too
#   role    cause (the default); warning, after which the job goes on; symptom; or echo of something earlier
#   kind    crash, hang or corrupt, where the text shows that
signatures:
  - name: shmget-getenv-race
    prints: [ucs_sysv_shmget_format_error, ucs_sysv_shmget_error_check]
    with: getenv
    kind: crash
    cause: "shmget failed on UCX's async thread, which then crashed in getenv while formatting the error, probably as another thread changed the environment. It comes and goes."
    remedy: "Call setenv only before MPI_Init, and check the System V and huge-page limits with ipcs -l. UCX_TLS with posix instead of sysv avoids shmget."
  - name: worker-shared-by-threads
    prints: ["Assertion ...worker->inprogress"]
    kind: crash
    cause: "Two threads, or a thread and a callback, progressed one UCP worker that was not made for that."
    remedy: "Give each thread a worker, or use a multi-thread build and mode. Start progress threads only after set-up."
  - name: cuda-async-memory-type
    prints: ["Caught signal 11", "SIGSEGV", "Segmentation fault"]
    with: [cudaMallocAsync, cuMemAllocAsync, CudaAsync, "pool=ASYNC", cuda-async, "memory.gpu.pool...ASYNC"]
    kind: crash
    cause: "Device memory from the async allocator was probably taken for host memory, as UCX 1.11.2 and 1.12.0 do."
    remedy: "Use UCX 1.12.1 or later, built with CUDA, or set UCX_MEMTYPE_CACHE=n. fb_gpu_churn shows the fault."
  - name: device-memory-as-host
    prints: [ucp_dt_pack, ucp_dt_unpack, ucp_dt_contig_pack, uct_am_short_fill_data, uct_mm_ep_am_short]
    with: [__memmove_, __memcpy_, "libc.so.6+0x"]
    kind: crash
    cause: "UCX copied a buffer with the CPU and crashed. With GPU buffers it took device memory for host memory, as UCX 1.11.2 and 1.12.0 do with the async allocator."
    remedy: "Use UCX 1.12.1 or later, built with CUDA; allow cuda_copy in UCX_TLS; try UCX_MEMTYPE_CACHE=n. With host buffers, look for one freed too early."
  - name: cuda-free-hang
    prints: [ucm_cuMemFree, ucm_cudaFree]
    cause: "A thread is inside cudaFree, which waits for the device, probably while a stream waits for MPI."
    remedy: "Finish all transfers and stop progress threads before freeing."
  - name: cuda-sticky-error
    prints: [unspecified launch failure, CUDA_ERROR_LAUNCH_FAILED, cudaErrorLaunchFailure, an illegal memory access was encountered, CUDA_ERROR_ILLEGAL_ADDRESS, cudaErrorIllegalAddress]
    cause: "An earlier asynchronous CUDA call faulted. Every later call repeats the error, frees too, so only the first counts."
    remedy: "Run with CUDA_LAUNCH_BLOCKING=1 or under compute-sanitizer to find the call."
  - name: cuda-no-device
    prints: [CUDA driver version is insufficient, no CUDA-capable device is detected, invalid device ordinal, no NVIDIA driver here, NVIDIA driver finds no GPU]
    cause: "The driver is old or absent, the GPUs are hidden, or there are more ranks than GPUs."
    remedy: "Check nvidia-smi and CUDA_VISIBLE_DEVICES."
  - name: cuda-no-peer
    prints: ["cuIpcOpenMemHandle...failed", peer access is not supported between these two devices]
    cause: "The GPUs are isolated from each other, or have no peer path."
    remedy: "Let each rank see both GPUs, and read nvidia-smi topo -m."
  - name: corrupt-data
    prints: ["wrong data at size", "wrong order in the barrier"]
    kind: corrupt
    cause: "Data arrived wrong. The line names the ranks, the offset and the bytes."
    remedy: "Repeat on another transport and another pair of nodes, to tell software from hardware, and read the port counters."
  - name: osu-validation
    prints: DATA VALIDATION ERROR
    kind: corrupt
    role: symptom
    cause: "A benchmark found wrong data. From OSU's own allreduce at 16 bytes this can be false, as its MPI_CHAR sums overflow."
    remedy: "Repeat with -T mpi_int, or with fabricbench, which names the place."
  - name: transport-missing
    prints: ["error: transport '...' is not available", "error: device '...' is not available", "error: --transport: '...' is not a transport"]
    cause: "The transport or device asked for does not exist on this node."
    remedy: "Choose from what the line lists, or install UCX's IB or CUDA module. fabricbench doctor shows what works."
  - name: wrong-transport
    prints: ["error: --transport ... was asked for, but", "error: --device ... was asked for, but"]
    cause: "The data went another way than the one asked for, so no figure was taken."
    remedy: "Follow the advice in the line."
  - name: wrong-ucx
    prints: ["UCX from ... was asked for, but", two UCX installations are mixed, it runs on another UCX]
    cause: "The ranks did not all load the UCX that was meant."
    remedy: "Check that the prefix exists on every node, and take other installations out of LD_LIBRARY_PATH."
  - name: ucx-tls-unknown
    prints: ["transport '...' is not available", "transports ... are not available"]
    role: warning
    cause: "UCX_TLS names a transport that is mistyped, has no device here, or is not in this build. UCX goes on with the rest, if there is any."
    remedy: "Compare UCX_TLS with ucx_info -d and ucx_info -v."
  - name: ucx-device-unknown
    prints: ["network device '...' is not available", "network devices ... are not available"]
    role: warning
    cause: "UCX_NET_DEVICES names a device that is mistyped or absent. UCX goes on with the rest, if there is any."
    remedy: "Compare UCX_NET_DEVICES with ucx_info -d."
  - name: ucx-unused-setting
    prints: [unused env variable, unused environment variable]
    role: warning
    cause: "A UCX_* setting is mistyped or belongs to another version. It had no effect."
    remedy: "Look it up in ucx_info -c."
  - name: ucx-older-than-built-for
    prints: ["UCP API version is incompatible", "UCP version is incompatible"]
    role: warning
    cause: "An older UCX was loaded than the one that the MPI was built against."
    remedy: "Fix the library path, unless you chose that version."
  - name: ucx-no-transport
    prints: no usable transports/devices
    cause: "UCX_TLS and UCX_NET_DEVICES leave no transport."
    remedy: "Widen either one, and check UCX_TLS for a typo."
  - name: ucx-bad-setting
    prints: "Invalid value for ...: '...'. Expected"
    cause: "A UCX_* setting has a form that this version does not take."
    remedy: "Use the form that the line gives."
  - name: locked-memory
    prints: ["max locked memory (ulimit -l)", "ibv_reg_mr(...failed: Cannot allocate memory"]
    cause: "Memory cannot be pinned."
    remedy: "Set ulimit -l to unlimited where jobs start, such as in slurmd or the container."
  - name: open-files
    prints: ["max open files limit (ulimit -n)", Too many open files]
    cause: "The process ran out of descriptors, as tcp does at scale."
    remedy: "Raise ulimit -n."
  - name: sysv-exhausted
    prints: "shmget(size=...failed"
    cause: "System V shared memory is exhausted, or there are no huge pages."
    remedy: "Check ipcs -l and kernel.shmmni, or use posix instead of sysv: --transport posix,cma."
  - name: dev-shm-full
    prints: [Not enough memory to write total of, "cannot get ... bytes of shared memory", "not enough space for /dev/shm"]
    cause: "/dev/shm is too small or full."
    remedy: "Enlarge it (docker run --shm-size), or use sysv instead of posix: --transport sysv,cma."
  - name: address-space
    prints: ["cannot allocate a buffer of", failed to map segment from shared object, Cannot allocate memory, cannot allocate memory, "cannot start the watchdog thread", "out of memory for"]
    cause: "Memory or address space ran out."
    remedy: "Raise ulimit -v or the job's memory, or use smaller sizes."
  - name: peer-memory-unreachable
    prints: "open(file_name=/proc/...failed"
    cause: "UCX could not open a peer's shared memory. With 'No such file' the peer has died; with 'Permission denied' the ranks are in separate user namespaces."
    remedy: "Find the peer's error, or set UCX_POSIX_USE_PROC_LINK=n."
  - name: cma-forbidden
    prints: ["process_vm_readv(pid=...returned -1", "process_vm_writev(pid=...returned -1", "Read -1, expected ..., errno = 1"]
    cause: "Cross-memory attach is forbidden, or the peer has gone."
    remedy: "Allow ptrace (kernel.yama.ptrace_scope=0), or leave cma out: --transport mm, or --mca btl_vader_single_copy_mechanism none."
  - name: link-timeout
    prints: [Transport retry count exceeded, Endpoint timeout, unhandled timeout error]
    cause: "A peer stopped answering: it is dead, the link is bad, or RoCE is losing packets."
    remedy: "Look for an earlier crash, read the port counters, and test that pair with fb_links."
  - name: stale-registration
    prints: [Remote access error, Local protection error]
    cause: "A buffer was freed in flight, or its registration is stale."
    remedy: "Check the buffers' lifetimes, and try UCX_RCACHE_ENABLE=n."
  - name: roce-gid
    prints: "ibv_create_ah(...failed"
    cause: "The GID is wrong, or RoCE has no route."
    remedy: "Set UCX_IB_GID_INDEX, and pick the device."
  - name: ucx-small-atomics
    prints: invalid atomic operation datatype
    cause: "This Open MPI hands UCX atomics on types narrower than 4 bytes, which it cannot do."
    remedy: "Use -T mpi_int or -T mpi_long, or Open MPI 5."
  - name: ucx-unreachable
    prints: [no active messages transport to, Destination is unreachable]
    role: symptom
    cause: "No allowed transport reaches that peer."
    remedy: "Check UCX_TLS for a typo; add shm or a network transport; give rc its ud; use the same settings on all nodes."
  - name: pml-ucx-passed-over
    prints: [No components were able to be opened in the pml framework, PML ucx cannot be selected]
    role: symptom
    cause: "Open MPI could not use UCX: there is no RDMA device, or UCX failed just above."
    remedy: "Read the lines above, or set pml_ucx_tls and pml_ucx_devices to any, as --transport does."
  - name: pml-mismatch
    prints: "selected pml ..., but peer ... selected pml"
    cause: "The ranks see different devices or settings."
    remedy: "Force one PML, and inspect the odd node."
  - name: btl-unreachable
    prints: unable to reach each other
    cause: "No BTL joins two of the ranks."
    remedy: "Keep self and one BTL that spans them."
  - name: openib-noise
    prints: There was an error initializing an OpenFabrics device
    role: warning
    cause: "The old openib BTL did not start, which is harmless when UCX carries the traffic."
    remedy: "Pass --mca btl ^openib."
  - name: too-few-slots
    prints: [There are not enough slots available, processes than cpus on a resource]
    cause: "There are more ranks than slots or cores."
    remedy: "Fix the allocation. Oversubscribed timings mean nothing."
  - name: no-ssh
    prints: 'parameter "plm_rsh_agent" was set to a path'
    cause: "Open MPI 4 looks for ssh, even for a job on one node."
    remedy: "Install an ssh client, or set OMPI_MCA_plm_rsh_agent=false for one node."
  - name: run-as-root
    prints: has detected an attempt to run as root
    cause: "Open MPI refuses to run as root."
    remedy: "Use another user, or pass --allow-run-as-root."
  - name: srun-without-pmi
    prints: 'appears to have been direct launched using "srun"'
    cause: "Slurm and the MPI share no PMI."
    remedy: "Use srun --mpi=pmix (or SLURM_MPI_TYPE=pmix), or mpirun."
  - name: daemon-launch
    prints: [unable to reliably start one or more daemons, has lost communication with a remote daemon]
    cause: "The launcher could not reach a node, or lost it: remote login, a path, a firewall, or a dead node."
    remedy: "Run hostname under the same launcher."
  - name: launcher-mismatch
    prints: [This test requires exactly two processes, needs 2 ranks but has 1]
    cause: "If it is printed once per rank, the launcher belongs to another MPI, so each rank is alone."
    remedy: "Use the launcher of the MPI that the program was built with, and two ranks."
  - name: program-missing
    prints: ["cannot run ...: No such file", "execvp error on file", unable to launch the specified application, "env: ...: No such file"]
    cause: "A program could not be started."
    remedy: "Check its path, on every node."
  - name: rank-stopped
    prints: "stopped making progress: its process is stopped or gone"
    kind: hang
    cause: "The rank that the line names was stopped or frozen, and its peers waited for it."
    remedy: "Look for a debugger, job control, or a frozen cgroup on that node."
  - name: rank-killed
    prints: ["exited on signal 9", "Killed (signal 9)", "EXIT CODE: 9", "task ...: Killed", oom-kill]
    kind: crash
    cause: "A rank was killed: for memory, by the scheduler, or by a person."
    remedy: "Read dmesg and the scheduler's log on that node. Use smaller sizes: an alltoall buffer is ranks times size."
  - name: hang
    prints: ["error: no progress for", "fabricbench: hang:"]
    kind: hang
    role: symptom
    cause: "The job made no progress within --timeout."
    remedy: "The 'hang' and 'frame' lines show where each rank was. If the job is only slow, raise --timeout."
  - name: fatal-signal
    prints: ["fabricbench: crash:", "Caught signal ... (", "*** Process received signal ***", "exited on signal", "Segmentation fault", "(signal 11)", "(signal 6)"]
    kind: crash
    role: symptom
    cause: "A rank got a fatal signal. The library that printed it need not be at fault."
    remedy: "Read the top frames under the handler. fabricbench soak finds how often it happens, and with what."
  - name: mpich-init-failed
    prints: [Fatal error in internal_Init, ucx function returned with failed status]
    role: echo
    cause: "UCX failed under MPICH."
    remedy: "Read the UCX ERROR line above it."
  - name: ompi-after-ucx
    prints: ["ucp_ep_create(proc=...failed", ucx send failed, Hcol library init failed, Shared memory error]
    role: echo
    cause: "This follows an error of UCX."
    remedy: "Read that error. --mca coll ^hcoll rules hcoll out."
  - name: peer-exited
    prints: Connection reset by remote peer
    role: echo
    cause: "A peer exited."
    remedy: "Find that peer's first error."
  - name: unclean-shutdown
    prints: [was not returned to mpool, was not matched, "ucs_recursive_spinlock_destroy() failed", was not set in ucs]
    role: echo
    cause: "Requests, messages or locks were left at shutdown."
    remedy: "If nothing failed earlier, complete all requests before finalizing."
  - name: bad-termination
    prints: BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES
    role: echo
    cause: "A rank died; exit code 134 is an abort."
    remedy: "Read that rank's last lines."
