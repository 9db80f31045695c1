"""The layers under MPI, beside UCX's own benchmark."""

import json
import os
import subprocess
import time

from gate import fabricbench, fresh_folder, ucx_prefixes
from launching import interleaved, ours, report


def perftest(test: str, size: int, iterations: int, *more: str) -> float:
    """Its mean latency in us, or for a bandwidth its MB/s in powers of ten."""
    cpus = sorted(os.sched_getaffinity(0))
    flags = ["timeout", "60", "ucx_perftest", "-p", "23337", "-t", test, "-s", str(size), "-n", str(iterations), "-w", str(iterations // 10), "-f", "-v", *more]
    settings = {**os.environ, "UCX_TLS": "self,shm"}
    with subprocess.Popen([*flags, "-c", str(cpus[0])], env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        for _ in range(100):
            time.sleep(0.05)
            client = subprocess.run([*flags, "-c", str(cpus[1]), "127.0.0.1"], env=settings, capture_output=True, text=True)
            if client.returncode == 0:
                break
    row = client.stdout.splitlines()[-1].split(",")
    return float(row[5]) * 2**20 / 1e6 if test.endswith("bw") else float(row[3])


def uct() -> None:
    """--api uct / ucx_perftest, by short active messages on sysv"""
    lane = "-x", "sysv", "-d", "memory", "-D", "short"
    flags, trips, windows = "--api uct --send-as short -m 8:8", 400_000, 25_000
    # Both count the header among the 8 bytes. Its am_bw is a stream, and ours waits for an answer to every 64 messages.
    report("am_lat 8 B", interleaved(ours("latency", f"{flags} -i {trips}"), lambda: perftest("am_lat", 8, trips, *lane), 30, True), high=0.95)
    report("am_bw 8 B, as a message rate",
           interleaved(ours("bw", f"{flags} -i {windows}"), lambda: perftest("am_bw", 8, 64 * windows, *lane), 20), low=1.05)


def changed_layer() -> None:
    """In which layer UCX 1.16.0 is slower than 1.14.1, over tcp"""
    if sides := ucx_prefixes("1.14.1", "1.16.0"):
        folder = fresh_folder("layers")
        fabricbench("run", "latency", "--api=uct", "--api=ucp", "--api=mpi", "--transport=tcp", *sides, "--launches=8", "-o", folder, "--", "-m", "16:4M:8")
        for line in json.loads(fabricbench("compare", folder, "--by=ucx", "--format=json")[1])["layers"] or ["No layer was named."]:
            print(f"  {line}")
