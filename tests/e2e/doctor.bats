#!/usr/bin/env bats
# doctor --log, on made-up logs. soak.bats causes failures for real.
load helpers

# findings LINE...: each finding of a log of these lines, as ROLE:NAME.
findings() { printf '%s\n' "$@" | "$FB" doctor --log - --format json | jq -r '[.findings[] | .role + ":" + .name] | join(" ")'; }

# having PATTERN: the signatures that have such a line.
having() { awk -v line="^    $1" '/^  - name: / { name = $3 } $0 ~ line { print name }' "$TOP/share/signatures.yaml"; }

# The names of a log's causes and symptoms, without those that any failure has.
exact() {
    jq -r --arg vague "$(having '(general: true|role: echo)')" \
        '[.findings[] | select(.role == "cause" or .role == "symptom").name] - ($vague | split("\n")) | join(" ")'
}
named() { printf '%s\n' "$@" | "$FB" doctor --log - --format json | exact; }

@test "every signature has an example, which gives it first, and a cause only if it settles one" {
    awk '/^@ / { name = $2; next } name { print > name ".log" }' "$FIXTURES/signatures.txt"
    names=$(sed -n 's/^  - name: //p' "$TOP/share/signatures.yaml")
    for name in $names; do "$FB" doctor --log "$name.log" --format json; done >all.json
    diff <(echo "$names") <(jq -r '.findings[0].name' all.json)
    diff <(having cause:) <(jq -r '.findings[] | select(.role == "cause" or .cause != null).name' all.json)
    [ "$(exact <all.json | grep ' ')" = "" ]
    # An echo that stands alone is a symptom too, but only points to other lines.
    diff <(having 'role: echo' | sort) <({ having 'role: echo' && jq -r '.findings[] | select(.role == "symptom" and (.possible | length) < 2).name' all.json; } | sort -u)
}

@test "every signature names its source" {
    diff <(sed -n 's/^  - name: //p' "$TOP/share/signatures.yaml") <(having 'source: "[A-Za-z]')
}

@test "a symptom gets possible causes with their checks, and never the word Cause" {
    printf '%s\n' '[n4:00077] [[9,0],2] ORTE_ERROR_LOG: Data unpack would read past end of buffer in file grpcomm_direct.c at line 9' >job.log
    run -0 "$FB" doctor --log job.log
    has "Symptom: mixed-mpi-versions"
    matches "Possibly: .*different versions"
    matches "Possibly: .*zlib"
    has "Check: Compare mpirun --version"
    lacks "Cause"
    lacks "Remedy"
    run -0 "$FB" doctor --log job.log --format json
    json '.findings[0] | .cause == null and .means != "" and (.possible | all(.cause != "" and .check != ""))'
    run -0 "$FB" doctor --log - <<<"g2:5:6 [1] transport/shm.cc:9 NCCL WARN Cuda failure 217 'peer access is not supported between these two devices'"
    has "Symptom: nccl-cumem"
    has "NCCL_CUMEM_HOST_ENABLE=0"
}

@test "a cause is given only where nothing else failed first, or on its own" {
    files='[1.5] [n1:41:0] sock.c:1 UCX  ERROR socket create failed: Too many open files'
    [ "$(findings "$files" 'UCX  ERROR Endpoint timeout')" = "cause:open-files echo:link-timeout" ]
    [[ "$(findings "$files" '[n1:29632] *** Process received signal ***')" != *cause:* ]]
    [ "$(findings 'solver: cannot read mesh.dat' "$files")" = symptom:open-files ]
    [ "$(findings "$files" 'solver: cannot read mesh.dat')" = cause:open-files ]
    [ "$(findings 'free(): invalid pointer' "$files")" = "symptom:open-files symptom:heap-corruption" ]
    [ "$(findings "$files" 'Host key verification failed.')" = "symptom:open-files symptom:ssh-login" ]
    [ "$(findings "$files" 'mpirun has detected an attempt to run as root.')" = "symptom:open-files symptom:run-as-root" ]
    munge='[n3:00052] psec: munge failed to create credential: Socket communication error'
    [ "$(findings "$munge" "The PMIx server's listener thread failed to start.")" = "cause:munge-unreachable echo:pmix-listener" ]
    [ "$(findings "$munge")" = symptom:pmix-security ]
}

@test "a soak keeps a cause apart from a symptom" {
    run -1 "$FB" soak --command "sh -c 'echo Host key verification failed.; false'" -n 1 --launches 1 -o open
    has "Symptom: ssh could not log in"
    has "Check: Run getent hosts"
    lacks "Cause"
    run -1 "$FB" soak --command "sh -c 'echo accept: Too many open files; false'" -n 1 --launches 1 -o settled
    has "Cause: The process reached its limit"
    has "Remedy: Raise ulimit -n"
    lacks "Symptom"
}

@test "a site's signature is settled or open, not both" {
    site() { printf 'signatures:\n  - {name: fan, prints: stalled, %s}\n' "$1" >site.yaml; }
    site 'means: A fan stopped., possible: {It is broken: Listen to it.}'
    run -0 "$FB" doctor --signatures site.yaml --log - <<<"fan 2 stalled"
    has "Symptom: fan"
    has "Check: Listen to it."
    site 'role: symptom, cause: A fan stopped., remedy: Listen to it.'
    run -0 "$FB" doctor --signatures site.yaml --log - <<<"fan 2 stalled"
    has "Next: Listen to it."
    for both in 'cause: a, possible: {b: c}' 'cause: a, means: b, remedy: c' 'role: cause, means: a, remedy: b'; do
        site "$both"
        run -2 "$FB" doctor --signatures site.yaml --log - <<<"fan 2 stalled"
        has "'means'"
    done
}

@test "the key line is shown wherever it is, and whatever it says" {
    {
        for word in {a..z}; do echo "plugin $word: cannot load"; echo "Warning: $word is old"; done
        for rank in {1..50}; do echo "[rank$rank]: ValueError: the mesh has $rank holes"; done
        printf '%s\n' 'solver failed because:' 'the moon is full' 'step 3 of 9' 'giving up'
    } >job.log
    run -0 "$FB" doctor --log job.log --format json
    json '.other_lines | length <= 21 and (map(select(.text | test("holes"))) | length == 1) and .[0].line == 1'
    run -0 "$FB" doctor --log job.log
    has "the mesh has 1 holes"
    has "104: the moon is full"
    has "106: giving up"
    lacks "step 3"
    rule=$(printf '%074d' 0 | tr 0 -)
    run -0 "$FB" doctor --log - < <(printf '%s\n' "$rule" 'A new kind of trouble' 'came up' 'on a node.' '  Device: hfi7' "$rule" 'bye')
    has "A new kind of trouble"
    has "Device: hfi7"
}

@test "the logs of healthy runs match nothing" {
    cat "$FIXTURES"/tools/{imb,nccl-new,nccl-old,ib_write_bw,ib_send_lat,nvbandwidth}.txt "$FIXTURES/perftest.txt" - >healthy.log <<'END'
g1:41:41 [0] NCCL INFO NET/Plugin : Plugin load (libnccl-net.so) returned 2 : cannot open shared object file
[1.5] [n1:41:0] sys.c:915 UCX  DEBUG shmget(size=2097152 flags=0xfb0) for mm_recv_desc failed: Cannot allocate memory
export UCX_HANDLE_ERRORS=bt UCX_WARN_UNUSED_ENV_VARS=n
Finished with 0 errors and no warnings
END
    run -0 "$FB" doctor --log healthy.log
    has "Nothing found"
}

@test "the errno and the memory type choose the finding" {
    ucx='[1.5] [n1:41:0] x.c:1 UCX  ERROR'
    run -0 "$FB" doctor --log - <<<"$ucx ibv_create_cq(cqe=512) failed: Cannot allocate memory"
    has "ulimit -l"
    lacks "ulimit -v"
    bad="$ucx ibv_reg_mr(address=0x7f20, length=4096, access=0xf) failed: Bad address"
    [ "$(named "$bad")" = memory-registration ]
    printf '%s\n' "$bad" "$ucx failed to register address 0x7f20 mem_type bit 0x2 length 4096 on md[2]=mlx5_1: Input/output error" \
        '[n1:00041] pml_ucx.c:860  Error: ucx send failed: Input/output error' >gpu.log
    [ "$(named "$(cat gpu.log)")" = gpu-memory-registration ]
    run -0 "$FB" doctor --log gpu.log
    has "peer-memory"
    has "$(tr -s ' ' <<<"$bad")"
    lacks hcoll
    run -0 "$FB" doctor --log - <<<"$ucx no active messages transport to n2:7: posix/memory - no peer failure handler, cma/memory - no am bcopy"
    has "cannot report a peer's failure"
    has "only copy memory"
    lacks "self only"
}

@test "launchers' failures are named" {
    [ "$(named 'No PMIx server was reachable, but a PMI1/2 was detected.' 'If srun is being used to launch application,  4 singletons will be started.')" = srun-without-pmi ]
    run -0 "$FB" doctor --log - <<<'[2026-02-01T10:00:00.5] error:  mpi/pmix_v5: pmixp_coll_belong_chk: n3 [2]: pmixp_coll.c:281: No process controlled by this slurmstepd is involved in this collective.'
    has "Symptom: slurm-pmix-plugin"
    has "own mpirun"
}

@test "a text that only resembles a known one is not taken for it" {
    [ "$(named 'srun: oom-kill-step       : 0')" = "" ]
    [ "$(named '[n1:00041] Read -1, expected 65536, errno = 38')" = cma-absent ]
    [ "$(named '[proxy:0@n1] main (pmip.c:183): demux engine error waiting for event')" = "" ]
    [ "$(named 'mpirun was unable to launch the specified application as it encountered an error:')" = "" ]
    [ "$(named "But I couldn't open the help file:" '/usr/share/openmpi/help-opal-util.txt: Input/output error.')" = "" ]
}

@test "a consequence is not a second finding" {
    timeout='[n1:00041] pml_ucx.c:424  Error: ucp_ep_create(proc=3) failed: Endpoint timeout'
    [ "$(named "$timeout")" = link-timeout ]
    typo="UCX  WARN  transport 'rcx' is not available, please use one or more of: self"
    [ "$(named "$typo")" = "" ]
    [ "$(named "$typo" 'UCX  ERROR no active messages transport to n2:7: self/memory - Destination is unreachable')" = ucx-tls-unknown ]
    [ "$(named 'UCX  ERROR ibv_create_ah(dlid=49152 sgid_index=1) for UD mlx5 connect on mlx5_0 failed: Connection timed out' "$timeout")" = roce-gid ]
    [ "$(named "$timeout" 'slurmstepd: error: Detected 1 oom_kill event in StepId=7.0')" = out-of-memory-kill ]
    [ "$(named "$timeout" 'srun: error: n2: task 3: Killed')" = link-timeout ]
    [ "$(named '[n2:52:0:52] Caught signal 11 (Segmentation fault)' "$timeout")" = "" ]
}

@test "the first error that no signature explains is shown, with or without a cause" {
    printf '%s\n' 'Warning: the mesh is coarse' 'solver: could not read mesh.dat' 'Host key verification failed.' 'solver: fatal' >job.log
    run -0 "$FB" doctor --log job.log --format json
    json '.findings[0].name == "ssh-login" and .unexplained == {level: "error", line: 2, text: "solver: could not read mesh.dat"}'
    run -0 "$FB" doctor --log job.log
    has "solver: could not read mesh.dat"
    for line in 'Warning: the mesh is coarse' '[1.5] [n1:41:0] x.c:1 UCX  WARN  something new' 'g1:41:41 [0] x.cc:1 NCCL WARN something new'; do
        run -0 "$FB" doctor --log - <<<"$line"
        has "No known cause"
    done
    rule=$(printf '%074d' 0 | tr 0 -)
    printf '%s\n' "$rule" 'An error is near.' 'There are not enough slots' 'available, so the job cannot run.' "$rule" >job.log
    run -0 "$FB" doctor --log job.log --format json
    json '.findings[0].name == "too-few-slots" and .unexplained == null'
}

@test "a message with no entry is explained by its kind of call and its error, until something says more" {
    new='[1.5] [n1:41:0] x.c:1 UCX  ERROR ibv_future_call(dev=mlx5_0) failed:'
    [ "$(named "$new Operation not supported")" = verbs-unsupported ]
    [ "$(named "$new Cannot allocate memory")" = verbs-resources ]
    [ "$(named "$new Remote I/O error")" = verbs-call-failed ]
    [ "$(named "$new Remote I/O error" 'UCX  ERROR Transport retry count exceeded on mlx5_0:1/IB')" = link-timeout ]
    [ "$(named 'solver: this mesh is not supported' 'cp: out: Permission denied')" = "" ]
    [ "$(named '[n1:00041] 7 more processes have sent help message help-mca-bml-r2.txt / unreachable proc')" = btl-unreachable ]
    [ "$(named 'n1: There are not enough slots' 'n1: available in the system')" = too-few-slots ]
}

@test "a backtrace says whose code crashed" {
    signal='[n1:41:0:41] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)'
    top=(' 0 /lib/libucs.so.0(ucs_handle_error+0x10) [0x7f00]' ' 1 ./solver(smooth+0x10) [0x7f10]')
    [ "$(named "$signal" "${top[@]}" ' 2 ./solver(main+0x10) [0x7f20]')" = crash-in-program ]
    [ "$(named "$signal" "${top[@]}" ' 2 /lib/libmpi.so.40(MPI_Reduce+0x10) [0x7f20]' ' 3 ./solver(main+0x10) [0x7f30]')" = "" ]
    [ "$(named "$signal" "${top[@]}")" = "" ]
    [ "$(named "$signal" "${top[@]}" ' 2 ./solver(main+0x10) [0x7f20]' 'UCX  ERROR Transport retry count exceeded')" = crash-in-program ]
    [ "$(findings "${top[@]}")" = symptom:backtrace ]
    run -0 "$FB" doctor --log - <<<'#3  0x00007f10 in smooth () at mesh.c:12'
    has "No known cause"
}

@test "a sign with several causes is not given one" {
    [ "$(findings "n1: Test NCCL failure common.cu:1 'unhandled system error'" 'MPI_ABORT was invoked on rank 0')" = "symptom:nccl-system-error echo:job-aborted" ]
    run -0 "$FB" doctor --log - <<<'ncclSystemError: a system call went wrong'
    has "No known cause"
    [ "$(findings 'n1:41:41 [0] NCCL INFO NET/IB : No device found.')" = warning:nccl-no-adapter ]
    [ "$(named 'n1:41:41 [0] NCCL INFO NET/IB : No device found.' 'n1:41:41 [0] x.cc:1 NCCL WARN Error: network IB not found.')" = nccl-no-adapter ]
    [ "$(named '= KILLED BY SIGNAL: 9 (Killed)' '= KILLED BY SIGNAL: 11 (Segmentation fault)')" = "" ]
    [ "$(named 'train.py: error: unrecognized arguments: --fast' 'mesg: ttyname failed: Inappropriate ioctl for device')" = "" ]
    [ "$(named 'trapFpe: Floating point exception trapping enabled (FOAM_SIGFPE).')" = "" ]
    [ "$(named 'UCX  ERROR cuMemGetAddressRange(0x7f00) error: named symbol not found')" = cuda-no-context ]
    [ "$(named '[n1][[7,1],0] Unable to find reachable pairing between local and remote interfaces')" = "" ]
    [ "$(named '[n1:00041] ORTE_ERROR_LOG: Out of resource in file util/show_help.c at line 1')" = "" ]
    [ "$(named 'Fatal error in MPI_Init: Invalid group, error stack:' 'MPID_nem_tcp_init(1): gethostbyname failed, n1')" = host-name-unresolved ]
    [ "$(named '[n1:00041] *** Process received signal ***' '[n1:00041] Signal: Floating point exception (8)')" = floating-point-trap ]
    [ "$(named 'TERM_RUNLIMIT: job killed after reaching a limit')" = time-limit ]
    [ "$(named 'TERM_MEMLIMIT: job killed after reaching a limit')" = out-of-memory-kill ]
}

@test "an OpenSHMEM program's own crash is not put down to Open MPI" {
    signal='[n1:41:0:41] Caught signal 11 (Segmentation fault: address not mapped to object at address 0x8)'
    own=(' 1 ./solver(smooth+0x10) [0x7f10]' ' 2 ./solver(main+0x10) [0x7f20]')
    noticed='oshrun noticed that process rank 1 with PID 0 on node n1 exited on signal'
    [ "$(named "$signal" '==== backtrace (tid: 41) ====' "${own[@]}" "$noticed 11")" = crash-in-program ]
    [ "$(named "$signal" "${noticed/osh/mpi} 11")" = "" ]
    [ "$(named '*** stack smashing detected ***: terminated' "${own[@]}" "$noticed 6")" = "" ]
}

@test "a line that names another library is not put down to libfabric" {
    [ "$(named 'MPIDI_NM_mpi_init_hook(1): ucx function returned with failed status(ucx_init.h 1 Input/output error)')" = "" ]
}

@test "a warning is a symptom only where the job then failed" {
    psm3='n1:rank0.solver: Failed to modify UD QP to INIT on mlx5_0: Operation not permitted'
    [ "$(named "$psm3")" = "" ]
    [ "$(named "$psm3" '*** An error occurred in MPI_Init')" = psm3-noise ]
    [ "$(named "$psm3" 'PMIX ERROR: INVALID-CREDENTIAL in file x.c' '*** An error occurred in MPI_Init')" = pmix-security ]
}

@test "a message says no more than it shows" {
    pin='UCX  ERROR ibv_reg_mr(address=0x7f20, length=4096, access=0xf) failed: Cannot allocate memory'
    [ "$(named "$pin")" = registration-no-memory ]
    [ "$(named "$pin : Please set max locked memory (ulimit -l) to 'unlimited'")" = locked-memory ]
    [ "$(named 'libibverbs: Warning: RLIMIT_MEMLOCK is 65536 bytes.' "$pin")" = locked-memory ]
    [ "$(named 'PMIX ERROR: PMIX TEMPORARILY UNAVAILABLE in file ptl_tcp.c' 'OPAL ERROR: Unreachable in file pmix2x_client.c')" = pmix-handshake-timeout ]
    [ "$(named 'Caught signal 11 (Segmentation fault)' ' 1 /lib/libmpi.so.40(+0x10) [0x7f10]' ' 2 /lib/libjulia.so.1(+0x10) [0x7f20]')" = "" ]
}

@test "older releases' wordings are known too" {
    [ "$(named 'UCX  ERROR Invalid gid[0] on mlx5_1:1')" = roce-gid ]
    [ "$(named 'NCCL WARN Too many aggregated operations (2048 max)')" = nccl-too-many-requests ]
    [ "$(named '[n1:00041] usock_peer_accept: usock_peer_send_connect_ack failed')" = mixed-mpi-versions ]
}

@test "a general finding gives way where the log says more" {
    shm='A system call failed during shared memory initialization that should'
    [ "$(named "$shm" '  Error: Permission denied (errno 13)')" = shared-memory-forbidden ]
    [ "$(named "$shm" '  Error: No such file or directory (errno 2)')" = shared-memory-file ]
    pmix='unable to open mca_pmix_ext3x: libpmix.so.2: cannot open shared object file (ignored)'
    [ "$(named "$pmix")" = "" ]
    [ "$(named "$pmix" '  opal_pmix_base_select failed')" = pmix-library-missing ]
    [ "$(named '  getting local rank failed' '  --> Returned value Not found (-13)')" = pmix-server-unreachable ]
    [ "$(named 'symbol lookup error: /lib/ucx/libuct_ib.so.0: undefined symbol: ucs_future_call')" = ucx-mixed-install ]
    [ "$(named 'Caught signal 11 (Segmentation fault)' ' 1 0x00007f10 mcast_recv_done() ???:0' ' 2 0x00007f20 ucp_worker_progress() ???:0')" = crash-in-collectives-library ]
}

@test "NCCL's failure to make a segment takes its reason from the line before" {
    made='NCCL WARN Error while creating shared memory segment /dev/shm/nccl-aaaaaa (size 4096)'
    [ "$(named 'NCCL WARN Call to shm_open failed : Permission denied' "$made")" = shared-memory-file ]
    [ "$(named 'NCCL WARN Error: failed to extend /dev/shm/nccl-aaaaaa to 4100 bytes' "$made")" = nccl-shm-not-made ]
    [ "$(named "$made, error: No space left on device (28)")" = dev-shm-full ]
    [ "$(named 'Caught signal 7 (Bus error: invalid address alignment)' 'rank 0 exited on signal 7 (Bus error)')" = "" ]
}

@test "an MPI's error class gives way to the failure that brought it about" {
    ipc='UCX  ERROR cuIpcOpenMemHandle() failed: invalid argument'
    count='Fatal error in PMPI_Wait: Invalid count, error stack:'
    [ "$(named "$count")" = bad-mpi-argument ]
    [ "$(named "$ipc" "$count")" = cuda-no-peer ]
    [ "$(named "$ipc" "$count" 'message sizes do not match across processes')" = cuda-no-peer ]
}

@test "other libraries' words for a known failure are known" {
    [ "$(named 'dcp_recv(1): Internal MPI error! Cannot read from remote process')" = cma-forbidden ]
    [ "$(named 'NCCL WARN unlink shared memory /dev/shm/nccl-aaaaaa failed, error: No such file or directory')" = nccl-shm-apart ]
}
