"""Launches and ratios for bench.py."""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

BUILD, MPIRUN = Path(sys.argv[1]).resolve(), sys.argv[2]
OSU_DIR = os.environ.get("OSU_DIR")
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1", UCX_NET_DEVICES="lo")

Measurement = Callable[[], float]


def launch(*command: str | Path, transport: str = "shm", check: bool = True, ranks: int = 2) -> str:
    """Bound ranks. Every program gets the settings that --transport would make."""
    settings = ["OMPI_MCA_pml=ucx", "OMPI_MCA_osc=ucx", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any",
                "MPIR_CVAR_NOLOCAL=1", f"UCX_TLS=self,{transport}"]
    words = ["timeout", "300", MPIRUN, "-n", str(ranks), "--bind-to", "core", "env", *settings, *map(str, command)]
    return subprocess.run(words, check=check, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout


def points(name: str, flags: str, transport: str = "shm", *settings: str) -> list[dict[str, float]]:
    output = launch(*settings, BUILD / f"bin/fb_{name}", *flags.split(), "--transport", transport, "--format", "json", transport=transport)
    return [record for record in map(json.loads, output.splitlines()) if record["type"] == "point"]


def ours(name: str, flags: str, field: str = "mean", index: int = 0) -> Measurement:
    return lambda: points(name, flags)[index][field]


def osu_path(name: str) -> Path:
    return next(path for path in Path(OSU_DIR or "").rglob(f"osu_{name}") if path.is_file())


def table(output: str) -> list[list[float]]:
    return [[float(word) for word in line.split() if word != "Pass"] for line in output.splitlines() if line.strip()[:1].isdigit()]


def osu(name: str, flags: str, column: int = 1) -> Measurement:
    return lambda: table(launch(osu_path(name), *flags.split()))[-1][column]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def interleaved(first: Measurement, second: Measurement, pairs: int, modes: bool = False) -> list[float]:
    """Ratios of neighbouring launches, in alternating order. With `modes`, a pair that straddles a
    change in a virtual machine's latency, which is a factor of 2 to 3, is left out."""
    ratios = []
    for pair in range(pairs):
        if pair % 2:
            below, above = second(), first()
        else:
            above, below = first(), second()
        if not modes or 1 / 1.7 < above / below < 1.7:
            ratios.append(above / below)
    return ratios


def print_row(name: str, middle: float, interval: tuple[float, float], note: str, low: float = 0, high: float = math.inf) -> None:
    lower, upper = interval
    target = f"<= {high:.3g}" if not low else f">= {low:.3g}" if math.isinf(high) else f"{low:.3g} to {high:.3g}"
    verdict = "met" if low <= middle <= high else "within the interval" if lower <= high and upper >= low else "MISSED"
    print(f"  {name:<52} {target:>12} {middle:8.3f}  [{lower:.3f}, {upper:.3f}]{note} {verdict}", flush=True)


def report(name: str, ratios: list[float], low: float = 0, high: float = math.inf) -> None:
    """The median ratio with its distribution-free 95% interval, against a target."""
    ratios, count = sorted(ratios), len(ratios)
    rank = sum(sum(math.comb(count, k) for k in range(r + 1)) / 2**count <= 0.025 for r in range(count))
    interval = ratios[max(rank, 1) - 1], ratios[-max(rank, 1)]
    print_row(name, statistics.median(ratios), interval, f"{' ' if rank else '*'} n={count:<3}", low, high)
