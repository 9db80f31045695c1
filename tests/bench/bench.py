"""make bench [ONLY='overhead ucp']: every speed and memory target, as ratios taken side by side.

Usage: bench.py BUILD MPIRUN [SECTION]...; set OSU_DIR to a build of OSU 7.4 for the rows beside it.
"""

import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from accuracy import busy, steady
from applications import clocks, loggp, noise, openshmem
from gate import gate_itself, gate_one, gate_six, nights, turns, upgrade
from gpu import gpu_copies, gpu_health, gpu_messages, gpu_nccl, gpu_validation, many_ranks
from launching import BUILD, OSU_DIR, Measurement, interleaved, launch, osu, osu_path, ours, points, print_row, report, seconds, table
from layers import changed_layer, perftest, uct
from logs import logs
from profiling import profiler, replays, tune_profile
from search import bisect_commits, bisect_releases, tune_harm, tune_nothing, tune_tcp
from verdicts import verdicts
from whole_product import all_commands, all_sweeps


def overhead() -> None:
    """Harness overhead"""

    def bare(*words: str) -> Measurement:
        return lambda: table(launch(BUILD / "tests/bare_mpi", *words))[0][1]

    report("latency 8 B / bare loop", interleaved(ours("latency", "-m 8:8", "median"), bare("latency", "8"), 40, True), high=1.02)
    report("bandwidth 1 MiB / bare loop", interleaved(ours("bw", "-m 1M:1M", "median"), bare("bw", "1048576"), 20), low=0.97)
    if OSU_DIR:
        report("latency 8 B / OSU", interleaved(ours("latency", "-m 8:8"), osu("latency", "-m 8:8"), 20, True), high=1.03)
        report("bandwidth 1 MiB / OSU", interleaved(ours("bw", "-m 1M:1M"), osu("bw", "-m 1048576:1048576"), 40), low=1)
        report("message rate 8 B / OSU", interleaved(ours("mbw_mr", "-m 8:8", index=1), osu("mbw_mr", "-m 8:8", 2), 20), low=1)


def families() -> None:
    """One benchmark of each family / OSU"""
    for name, size in (("latency_persistent", 65536), ("bibw", 1048576), ("put_bw", 65536), ("get_latency", 1048576),
                       ("allreduce", 65536), ("ialltoall", 65536)) if OSU_DIR else ():
        flags = f"-m {size}:{size}"
        report(f"{name} {size} B", interleaved(ours(name, flags), osu(name, flags), 30, True), 0.95, 1.05)
    for name, counts in (("put_bw", "-i 200 -x 100"), ("allreduce", "-i 3000 -x 1000")) if OSU_DIR else ():
        flags = "-m 65536:65536"
        report(f"{name} 65536 B, OSU with {counts}", interleaved(ours(name, flags), osu(name, f"{flags} {counts}"), 30, True), 0.95, 1.05)
    if OSU_DIR:
        report("barrier", interleaved(ours("barrier", ""), osu("barrier", "", 0), 30, True), 0.95, 1.05)
        theirs = lambda: 1000 * (float(launch(osu_path("init")).split()[-2]) + 0.5)  # whole milliseconds, rounded down
        report("init", interleaved(ours("init", ""), theirs, 12), 0.95, 1.05)


def ucp() -> None:
    """--api ucp / ucx_perftest"""
    iterations = 400_000  # a tenth of a second, so that no single stall decides a mean
    for test, name, flags, high in (("tag_lat", "latency", "", 0.95), ("ucp_am_lat", "latency", "--messages am", 1), ("ucp_put_lat", "put_latency", "", 1)):
        mine = ours(name, f"--api ucp -m 8:8 -i {iterations} {flags}")
        report(f"{test} 8 B", interleaved(mine, lambda: perftest(test, 8, iterations), 40, "put" not in test), high=high)
    report("tag_bw 1 MiB", interleaved(ours("bw", "--api ucp -m 1M:1M -i 10"), lambda: perftest("tag_bw", 2**20, 640), 14), low=1)


def spread(values: list[float]) -> float:
    quartiles = statistics.quantiles(map(math.log, values), n=4)
    return quartiles[2] - quartiles[0]


def spread_ratio(rounds: list[tuple[list[float], list[float]]]) -> float:
    """The median over sizes. Each round has our figures, to OSU's two decimals, and OSU's."""
    mine, theirs = ([spread([round(figure, 2) for figure in size]) for size in zip(*side)] for side in zip(*rounds))
    return statistics.median(a / b for a, b in zip(mine, theirs) if a and b)


def sweeps() -> None:
    """Time to an answer: the default sweeps of latency, bw and allreduce, less an empty launch"""
    names = ("latency", "bw", "allreduce")
    for transport, count in (("shm", 30), ("tcp", 3)) if OSU_DIR else ():
        ratios: list[float] = []
        rounds: list[tuple[list[float], list[float]]] = []
        for turn in range(count):
            mine: list[float] = []
            theirs: list[float] = []
            taken = [0.0, 0.0]
            for name in names:
                sides = (lambda: mine.extend(point["mean"] for point in points(name, "", transport)),
                         lambda: theirs.extend(row[1] for row in table(launch(osu_path(name), transport=transport))))
                empty = seconds(lambda: launch(osu_path("hello"), transport=transport))
                for side in (turn % 2, 1 - turn % 2):
                    taken[side] += seconds(sides[side]) - empty
            rounds.append((mine, theirs))
            ratios.append(taken[0] / taken[1])
        report(f"{transport}: time / OSU's", ratios, high=0.5)
        if transport == "shm":
            # The sizes of one launch rise and fall together, so it is the rounds that are resampled.
            draw = random.Random(1)
            resampled = sorted(spread_ratio(draw.choices(rounds, k=count)) for _ in range(400))
            print_row("shm: spread between launches / OSU's", spread_ratio(rounds), (resampled[10], resampled[-11]), f"  n={count:<3}", high=1)


def validation() -> None:
    """Full validation at the same counts, less an empty launch"""
    for kind, words in (("messages", list[str]()), ("sums", ["sums"])):
        speeds = table(subprocess.run([BUILD / "tests/payload_speed", *words], check=True, capture_output=True, text=True).stdout)
        report(f"fill {kind} / memcpy", [row[0] for row in speeds], low=0.5)
        report(f"check {kind} / memcpy", [row[1] for row in speeds], low=0.5)
    for name, flags, high in (("latency", "-c -m 1048576:1048576 -i 100 -x 10", 0.2), ("bw", "-c -m 1048576:1048576 -i 10 -x 2", 1)) if OSU_DIR else ():
        empty = statistics.median(seconds(lambda: launch(osu_path("hello"))) for _ in range(3))
        mine, theirs = lambda: seconds(lambda: points(name, flags)) - empty, lambda: seconds(lambda: launch(osu_path(name), *flags.split())) - empty
        report(f"{name} -c: time / OSU's", interleaved(mine, theirs, 6), high=high)


PEAK = "import os, sys; os.write(1, b'\\npeak %f\\n' % (os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss / 1024))"


def peak(*command: str | Path, extra: float = 0) -> Measurement:
    """MiB of the larger rank."""
    return lambda: extra + max(float(line.split()[1]) for line in launch(sys.executable, "-S", "-c", PEAK, *command).splitlines() if line.startswith("peak"))


def memory() -> None:
    """Peak memory per rank"""
    latency = BUILD / "bin/fb_latency"
    report("2,000,000 iterations / 10,000", interleaved(peak(latency, "-m", "8:8", "-i", "2e6"), peak(latency, "-m", "8:8", "-i", "1e4"), 3), high=1.02)
    for name, buffers in (("latency", 8), ("bw", 64), ("allreduce", 2)) if OSU_DIR else ():
        report(f"{name} / (OSU's + {buffers} MiB of validation buffers)", interleaved(peak(BUILD / f"bin/osu_{name}", "-i", "5"), peak(osu_path(name), "-i", "5", extra=buffers), 3), high=1)


def analyse(*words: object) -> tuple[float, float, str]:
    """Seconds, MiB and output of the fabricbench command."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        usage = os.wait4(subprocess.Popen([BUILD / "bin/fabricbench", *map(str, words)], stdout=output).pid, 0)[2]
        output.seek(0)
        return time.perf_counter() - start, usage.ru_maxrss / 1024, output.read()


def generate(path: Path, *words: str) -> Path:
    with path.open("w") as output:
        subprocess.run([BUILD / "tests/generate", *words], stdout=output, check=True)
    return path


def many_series(path: Path, side: str, count: int) -> Path:
    """One launch on each of `count` nodes"""
    launch = generate(path, "launches", side, "1", "1").read_text()
    path.write_text("".join(launch.replace('"labels":{', f'"labels":{{"node":"n{node}",') for node in range(count)))
    return path


def require_named(verdict: str, planted: tuple[list[str], list[tuple[str, str]], list[str]]) -> None:
    found = json.loads(verdict)
    named = found["suspect_nodes"], [(link["src"], link["dst"]) for link in found["suspect_links"]], list(found["odd_nodes"])
    if named != planted:
        sys.exit(f"accept named {named}, which is not what was planted")
    print("  accept named the five planted faults and nothing else")


def scale() -> None:
    """Large inputs, over their limits of time and memory"""
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        folder, times = Path(name), []
        for launches in ("2174", "21740"):
            sides = [generate(folder / f"{side}.jsonl", "launches", side, launches, str(seed)) for seed, side in enumerate(("old", "new"))]
            runs = [analyse("compare", *sides) for _ in range(3)]
            times.append([run[0] for run in runs])
        report("compare, a million points: seconds / 10", [run[0] / 10 for run in runs], high=1)
        report("compare, a million points: MiB / 500", [run[1] / 500 for run in runs], high=1)
        report("compare: ten times the input / ten times the time", [large / small / 10 for small, large in zip(*times)], high=1.3)
        times = []
        for series in (1000, 10000):
            sides = [many_series(folder / f"{side}.jsonl", side, series) for side in ("old", "new")]
            times.append([analyse("compare", *sides)[0] for _ in range(3)])
        report("compare: ten times the series / ten times the time", [large / small / 10 for small, large in zip(*times)], high=1.3)
        links = generate(folder / "links.jsonl", "links", "1024", "node:17", "node:900", "link:3:700", "link:512:40", "stack:77")
        for words in (("report", links, "-o", BUILD / "links-1024.html"), ("accept", links, "--format", "json")):
            taken, megabytes, output = analyse(*words)
            report(f"{words[0]}, 1,024 nodes: seconds / 10", [taken / 10], high=1)
            report(f"{words[0]}, 1,024 nodes: MiB / 1024", [megabytes / 1024], high=1)
        require_named(output, (["n0017", "n0900"], [("n0003", "n0700"), ("n0040", "n0512")], ["n0077"]))


def compact() -> None:
    """All links of 10,000 nodes, from --compact"""
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        links, rules = Path(name) / "links.jsonl", Path(name) / "rules.yaml"
        with links.open("w") as output:
            said = subprocess.run([BUILD / "tests/generate", "compact", "10000", "node:17", "node:9000", "link:3:7000", "link:5120:40", "stack:77"],
                                  stdout=output, stderr=subprocess.PIPE, text=True, check=True).stderr
        limits = ("limit: latency <= 3 us", "statistic: p99, limit: latency <= 5 us", "limit: bandwidth >= 85% of line rate",
                  "limit: bandwidth >= 170 Gb/s", "limit: bandwidth within 20% of fleet median")
        rules.write_text("transport: rc\nnodes: 10000\ncoverage: 100%\nrules:\n" + "".join(f"  - {{benchmark: links, {limit}}}\n" for limit in limits))
        print(f"  rank 0's code writes {49995000 / float(said.split()[0]):,.0f} pairs of nodes a second")
        report("results: GB / 2", [links.stat().st_size / 2e9], high=1)
        taken, megabytes, verdict = analyse("accept", links, "--rules", rules, "--format", "json")
        report("accept: seconds / 60", [taken / 60], high=1)
        report("accept: MiB / 2048", [megabytes / 2048], high=1)
        require_named(verdict, (["n0017", "n9000"], [("n0003", "n7000"), ("n0040", "n5120")], ["n0077"]))
        taken = analyse("report", links, "--rules", rules, "-o", BUILD / "links-10000.html")[0]
        print(f"  report took {taken:.0f} s, and is {(BUILD / 'links-10000.html').stat().st_size / 1e6:.1f} MB")


def sweep_cables(folder: Path, shape: str, *faults: str) -> tuple[int, float, float, list[str]]:
    """Rounds, seconds of planning and MiB of `--cover cables` on a model of the fabric; and what to give accept"""
    with (folder / "r.jsonl").open("w") as output, tempfile.TemporaryFile("w+") as said:
        sweep = subprocess.Popen([BUILD / "tests/generate", "fabric", folder, shape, "cover", *faults], stdout=output, stderr=said)
        usage = os.wait4(sweep.pid, 0)[2]
        said.seek(0)
        words = said.read().split()
    (folder / "rules.yaml").write_text("simulated: true\ncables: 100%\nrules: [{benchmark: links, limit: bandwidth >= 90% of line rate}]\n")
    return int(words[0]), float(words[2]), usage.ru_maxrss / 1024, [
        "accept", f"{folder}/r.jsonl", f"--rules={folder}/rules.yaml", f"--topology={folder}/ibnetdiscover.txt", f"--routes={folder}/dump_fts.txt", "--format=json"]


def cables() -> None:
    """--cover cables, on models of fat trees"""
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        for title, shape in ("1,024 nodes, 1:1", "1,32,32,16,2,0"), ("1,024 nodes, 2:1", "1,32,32,16,1,0"), ("10,000 nodes, 3 levels", "25,20,20,20,1,20"):
            for faults, most in ((), 8), (("leaf7[35]=0.5" if "1,024" in title else "leaf7[25]=0.5",), 16):
                rounds, planning, held, words = sweep_cables(Path(name), shape, *faults)
                taken, megabytes, output = analyse(*words)
                verdict = json.loads(output)
                named = [cable["src"] for cable in verdict["suspect_cables"]] + verdict["suspect_nodes"] + verdict["suspect_switches"]
                if verdict["passed"] == bool(faults) or named != [fault.split("=")[0] for fault in faults]:
                    sys.exit(f"accept named {named}, which is not what was planted")
                if "1,024" in title:
                    report(f"{title}, {'a slow cable' if faults else 'sound'}: rounds / {most}", [rounds / most], high=1)
        print(f"  {title}, a slow cable: {rounds} rounds")
        report("planning: seconds / 30", [planning / 30], high=1)
        report("planning, with the model: MiB / 1024", [held / 1024], high=1)
        report("accept: seconds / 30", [taken / 30], high=1)
        report("accept: MiB / 1024", [megabytes / 1024], high=1)


def history() -> None:
    """A year of 100 series of 23 sizes, one launch a night"""
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        nights = generate(Path(name) / "nights.jsonl", "launches", "site", "36500", "1")
        launches = nights.read_text().split("2026-01-01")
        nights.write_text(launches[0] + "".join(f"{date(2026, 1, 1) + timedelta(days=i // 100)}{text}" for i, text in enumerate(launches[1:])))
        pieces = nights.read_text().split('"labels":{')
        nights.write_text(pieces[0] + "".join(f'"labels":{{"node":"n{i % 100}",{text}' for i, text in enumerate(pieces[1:])))
        del launches, pieces
        taken, _, output = analyse("history", nights, "--format", "json")
        found = json.loads(output)
        report("history: seconds / 10", [taken / 10], high=1)
        print(f"  false changes in {len({change['series'] for change in found['changes']})} of {found['series']} flat series of {found['nights']} nights")


print(f"  {'':<52} {'target':>12} {'ratio':>8}  95% interval (* the range: too few for one)")
if not OSU_DIR:
    print("The rows beside OSU are skipped: set OSU_DIR to a build of OSU 7.4.")
for section in (steady, busy, overhead, families, ucp, uct, sweeps, all_sweeps, all_commands, validation, memory, scale, compact, cables, verdicts, history, logs,
                clocks, noise, loggp, openshmem, gpu_copies, gpu_validation, gpu_messages, gpu_nccl, gpu_health, many_ranks,
                gate_itself, gate_six, gate_one, turns, upgrade, nights, bisect_releases, bisect_commits, tune_tcp, tune_harm, tune_nothing,
                profiler, replays, tune_profile, changed_layer):
    if section in (ucp, uct) and not shutil.which("ucx_perftest"):
        print("The rows beside ucx_perftest are skipped: it is not on PATH.")
    elif section.__name__ in sys.argv[3:] or len(sys.argv) == 3:
        print(section.__doc__, flush=True)
        section()
