"""The sections of bench.py that need a GPU, or many cores."""

import functools
import json
import os
import subprocess

from launching import BUILD, OSU_DIR, Measurement, interleaved, launch, osu_path, points, report, seconds, table

MIB = 2**20
IPC = "cuda_ipc,cuda_copy,shm"


@functools.cache
def devices() -> dict[str, object]:
    return dict(json.loads(subprocess.run([BUILD / "bin/fabricbench-mpi", "--stack", "devices"], capture_output=True, check=True).stdout))


def has_gpu() -> bool:
    reason = devices().get("gpu_error") or (records("gpu_load_latency", "-i 1 -x 0", 1, "run")[0].get("simulated") and "the GPU is a double")
    if reason:
        print(f"  skipped: {reason}")
    return not reason


def bare_cuda(mode: str, size: int) -> list[list[float]]:
    return table(subprocess.run([BUILD / "tests/bare_cuda", mode, str(size)], check=True, capture_output=True, text=True).stdout)


def bare_copies(route: str, size: int) -> Measurement:
    return lambda: bare_cuda(route, size)[0][0]


def records(name: str, flags: str, ranks: int, kind: str = "point") -> list[dict[str, float]]:
    output = launch(BUILD / f"bin/fb_{name}", *flags.split(), "--format", "json", transport=IPC, ranks=ranks)
    return [record for record in map(json.loads, output.splitlines()) if record["type"] == kind]


def gpu_copies() -> None:
    """Copies on GPU 0 / a bare cuMemcpyAsync loop"""
    if not has_gpu():
        return
    for size in (64, 1024):
        for engine, low in (("copy", 0.98), ("kernel", 0.95)):
            mine = lambda: records("d2d_bw", f"--gpu 0 --engine {engine} --sizes {size}M", 2)[0]["median"]
            report(f"d2d_bw, {engine} engine, {size} MiB", interleaved(mine, bare_copies("d2d", size * MIB), 3), low=low)
    rounds = [(records("gpu_matrix", "--sizes 64M", 1), {route: bare_copies(route, 64 * MIB)() for route in ("h2d", "d2h")}) for _ in range(3)]
    for route, ends in (("h2d", ("host", "gpu0")), ("d2h", ("gpu0", "host"))):
        report(f"gpu_matrix, {' to '.join(ends)}, 64 MiB", [row["median"] / bare[route] for rows, bare in rounds for row in rows
                                                            if (str(row["src"]), str(row["dst"]), str(row["metric"])) == (*ends, "bandwidth")], low=0.98)


def gpu_validation() -> None:
    """Time for 1 GiB of device memory / time of a copy of it"""
    for kind in ("messages", "sums") if has_gpu() else ():
        times = bare_cuda(kind, 1024 * MIB)
        report(f"fill {kind}", [row[0] for row in times], high=3)
        report(f"check {kind}", [row[1] for row in times], high=3)


def gpu_messages() -> None:
    """cuda_ipc between two ranks on GPU 0 / a bare MPI loop on device buffers"""
    if not has_gpu() or not devices()["mpi_has_cuda"]:
        return
    for name, size, low, high in (("latency", MIB, 0, 1.05), ("bw", 16 * MIB, 0.95, float("inf"))):
        bare = lambda: table(launch("OMPI_MCA_opal_cuda_support=1", BUILD / "tests/bare_mpi", name, str(size), "cuda", transport=IPC))[0][1]
        for api in ("mpi", "ucp"):
            mine = lambda: points(name, f"--api {api} --gpu 0 --sizes {size}", "cuda_ipc")[0]["median"]
            report(f"{name}, --api {api}, {size // MIB} MiB", interleaved(mine, bare, 3), low, high)


def gpu_nccl() -> None:
    """Time of an NCCL call, on up to 8 GPUs / a bare loop that the host times"""
    if not has_gpu():
        return
    if subprocess.run([BUILD / "bin/fb_sendrecv", "-m", "8:8"], capture_output=True).returncode == 3:
        print("  skipped: there is no libnccl.so.2")
        return
    ranks = min(int(str(devices()["gpus"])), 8)
    for name in ("allreduce", "sendrecv"):
        for size in (1024, MIB, 64 * MIB, 1024 * MIB):
            mine = lambda: records(name, f"--api nccl -T float -M 1G --sizes {size}", ranks)[0]["median"]
            bare = lambda: table(launch(BUILD / "tests/bare_nccl", name, str(size), ranks=ranks))[-1][0]
            report(f"{name}, {size // 1024} KiB, {ranks} rank{'s' * (ranks > 1)}", interleaved(mine, bare, 3), 0.98, 1.02)


def gpu_health() -> None:
    """health, whose default limit is 3 s"""
    if has_gpu():
        report("seconds / 3", [seconds(lambda: subprocess.run([BUILD / "bin/fabricbench", "health"], capture_output=True)) / 3 for _ in range(5)], high=1)


def many_ranks() -> None:
    """Collectives on 8 and 16 ranks / OSU with -i 2000 -x 500"""
    for ranks in (8, 16) if OSU_DIR else ():
        if ranks > len(os.sched_getaffinity(0)):
            print(f"  skipped: there are not {ranks} cores")
            continue
        for name, size in (("barrier", 0), ("allreduce", 8), ("allreduce", 65536), ("bcast", 8), ("bcast", 65536), ("reduce", 65536),
                           ("allgather", 1024), ("alltoall", 1024), ("iallreduce", 65536)):
            flags = ["-m", f"{size}:{size}"] if size else []
            mine = lambda: table(launch(BUILD / f"bin/osu_{name}", *flags, ranks=ranks))[-1][bool(size)]
            theirs = lambda: table(launch(osu_path(name), *flags, "-i", "2000", "-x", "500", ranks=ranks))[-1][bool(size)]
            report(f"{name}{f' {size} B' if size else ''}, {ranks} ranks", interleaved(mine, theirs, 3), 0.9, 1.1)
