#!/usr/bin/env bats
# What each scheduler tells us, what each launcher is told, and what it tells a rank.
# shellcheck disable=SC2016
load helpers

# says VERSION: ./mpiexec is a launcher that prints this.
says() { printf '#!/bin/sh\necho "%s"\n' "$1" >mpiexec && chmod +x mpiexec; }
plan() { run -0 "$FB" run "$@" --launches 1 --dry-run; }

@test "the nodes of a PBS, LSF or Flux job are taken, each once and in its order" {
    printf 'b\r\nb\r\na\r\nc\r\nb\r\n\r\n' >nodes
    for job in "PBS_NODEFILE=$PWD/nodes" "LSB_DJOB_HOSTFILE=$PWD/nodes" "LSB_MCPU_HOSTS=b 16 a 16 c 8 "; do
        run -0 env "$job" "$FB" run links --launcher srun --dry-run
        has "srun -n 3 -N 3 --ntasks-per-node=1 -w b,a,c "
    done
    mkdir bin
    printf '#!/bin/sh\n[ "$*" = "getattr hostlist" ] && echo "n[1-3]"\n' >bin/flux && chmod +x bin/flux
    PATH=$PWD/bin:$PATH FLUX_URI=local:///x SLURM_JOB_NODELIST='n[1-9]' plan allreduce --ppn 2
    has "flux run -n 6 -N 3 '--requires=host:n[1-3]' -o cpu-affinity=per-task $BIN/fb_allreduce"
    PATH=$PWD/bin:$PATH FLUX_URI=local:///x run -0 "$FB" gate --env A=1 --env A=2 --dry-run
    lacks --turns
}

@test "the user's own launcher is given the job's nodes only where they must be known" {
    export SLURM_JOB_NODELIST='n[1-3]'
    plan allreduce --launcher 'srun --mpi=pmix'
    has "srun --mpi=pmix $BIN/"
    plan allreduce --launcher 'srun --mpi=pmix' --ppn 2
    has "srun --mpi=pmix -n 6 -N 3 --ntasks-per-node=2 -w n1,n2,n3 $BIN/"
    run -0 "$FB" qualify --launcher 'srun --mpi=pmix' --dry-run
    has "Nodes: 3."
}

@test "the remedy for a launch that never began keeps its number of nodes" {
    printf '#!/bin/sh\nexit 1\n' >srun && chmod +x srun
    run ! "$FB" run links --launcher ./srun --hosts n1,n2 -o out
    run -1 "$FB" accept out
    has "fabricbench run links --nodes 2 "
}

@test "a job whose nodes cannot be read is refused, and not run on this node alone" {
    : >empty
    PBS_NODEFILE=$PWD/empty run -2 "$FB" run links --dry-run
    has "those of the PBS job, from PBS_NODEFILE: it names no host"
    PBS_NODEFILE=$PWD/gone run -2 "$FB" run links --dry-run
    has "$PWD/gone"
    PBS_NODEFILE=$PWD/gone plan links --hosts a,b
    PATH=$PWD FLUX_URI=local:///x run -3 "$FB" run links --dry-run
    has "'flux getattr hostlist' failed"
}

@test "Intel's Hydra and PALS are given the placement in their own words" {
    says 'Intel(R) MPI Library for Linux* OS, Version 2021.17'
    plan allreduce --hosts 'n[1-2]' --ppn 4 --launcher ./mpiexec
    has "env I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=0 ./mpiexec -n 8 -hosts n1,n2 -ppn 4 $BIN/"
    plan allreduce --hosts 'n[1-3]' -n 4 --launcher ./mpiexec
    has "./mpiexec -n 4 -machinefile HOSTFILE $BIN/"
    says 'mpiexec version 1.8.0 revision 0'
    plan allreduce --hosts 'n[1-2]' --ppn 4 --launcher ./mpiexec
    has "./mpiexec -n 8 --hosts n1,n2 --ppn 4 $BIN/"
    says 'some other launcher'
    run -2 "$FB" run allreduce --hosts 'n[1-2]' --launcher ./mpiexec --dry-run
    has "put the placement in --launcher"
}

@test "8,000 hosts go in a file, which is kept only beside a failure" {
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "mpirun (Open MPI) 5.0.0"\ncp "$4" seen\nexit $CODE\n' >mpirun && chmod +x mpirun
    launch_on_all() { CODE=$1 "$FB" soak --command true --launcher ./mpirun --hosts 'compute-node-[0001-8000]' --launches 1 -o "out$1"; }
    launch_on_all 0
    diff seen <(seq -f 'compute-node-%04g slots=1' 8000)
    run ! ls out0/logs/*.hosts
    run ! launch_on_all 1
    cmp seen out1/logs/*.hosts
    matches 'mpirun -n 8000 --hostfile out1/logs/\S+hosts '
}

@test "Open MPI's remote ranks get the library path and the libraries' settings, and no others" {
    says 'mpirun (Open MPI) 4.1.7'
    settings=(FI_PROVIDER=tcp HCOLL_ENABLE=1 LD_LIBRARY_PATH=/hpcx NCCL_ALGO=Ring SHARP_COLL_X=1 UCC_CLS=basic UCX_NET_DEVICES=lo)
    run -0 env "${settings[@]}" CUDA_VISIBLE_DEVICES=3 TOKEN=secret "$FB" run latency --hosts a,b --launcher ./mpiexec --launches 1 --dry-run
    has "b:1 env ${settings[*]} $BIN/fb_latency"
}

@test "under a launcher that sets no known variable, the MPI is asked" {
    only_on openmpi
    hide=(bash -c 'unset "${!OMPI_COMM_WORLD_@}"; exec "$@"' -)
    # Those of a batch script describe the script.
    SLURM_PROCID=0 SLURM_LOCALID=0 timeout 60 "$MPIRUN" --oversubscribe -n 3 "${hide[@]}" "$BIN/fb_links" --sizes 8 --retests 0 "${QUICK[@]}" --output r
    holds r '(runs[0].ranks == 3) and ends[0].status == "ok"'
    run -2 timeout 60 "$BIN/fb_links"
    has "cannot run on 1 rank"
}

@test "answers from nodes survive a launcher that cuts and mixes long lines, as srun does" {
    # Each host's output is cut into parts of at most 1,024 bytes, and the hosts take turns.
    cat >srun <<'END'
#!/usr/bin/env bash
while [[ $1 != env ]]; do [[ $1 != -w ]] || hosts=$2; shift; [[ $# != 0 ]] || exit 1; done
echo "$hosts" >>asked
for host in ${hosts//,/ }; do "$@" | split --line-bytes 1024 - "part-" --additional-suffix ".$host"; done
cat part-* && rm part-*
END
    chmod +x srun
    UCX_NO_SUCH_SETTING_1=1 UCX_NO_SUCH_SETTING_2=1 run --separate-stderr "$FB" doctor --hosts 'n[1-3]' --launcher ./srun --format json
    json '.nodes | length == 1 and (map(tojson | length)[0] > 1024)'
    [ "$(<asked)" = n1,n2,n3 ]
}

@test "start-up and the sweep use no call that goes from rank to rank, or between all pairs" {
    # The harness calls PMPI_, and the benchmarks MPI_.
    run -0 nm -D --undefined-only "$BIN/fabricbench-mpi"
    has PMPI_Allreduce
    [ "$(count ' PMPI_I?(Scan|Exscan|Alltoall)')" = 0 ]
}

@test "a search for slow nodes whose every launch failed is no pass" {
    only_on openmpi
    # It starts three ranks here, and fails for the search's smaller groups.
    printf '#!/bin/sh\n[ "$2" = 3 ] || exit 1\nwhile [ "${1#*fb_}" = "$1" ]; do shift; done\nexec timeout 60 "$MPIRUN" --oversubscribe -n 3 "$@"\n' >srun && chmod +x srun
    "$FB" run allreduce --hosts 'n[1-3]' --find-slow --launcher ./srun --launches 1 -o out -- -m 8:8 "${QUICK[@]}"
    run -1 "$FB" accept out
    matches 'FAIL +no node slows a collective +no data: every launch of the search failed'
}
