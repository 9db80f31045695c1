"""How often the gate and compare get known cases right on this machine, for bench.py.

GATES=N makes N gates of each kind, in place of 20, 20 and 10. BASE_BUILD names the build folder of an
earlier release, whose gate is then timed beside this one.
"""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from launching import BUILD, report

BASE_BUILD = os.environ.get("BASE_BUILD")
ROWS = ("--transport", "shm", "--", "--sizes", "8,64K,1M")


def fabricbench(*words: object, build: Path = BUILD) -> tuple[int, str]:
    done = subprocess.run([build / "bin/fabricbench", *map(str, words)], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode not in (0, 1, 7):
        raise SystemExit(done.stderr)
    return done.returncode, done.stdout


def one_gate(*words: object, build: Path = BUILD) -> Any:
    """The default one: latency and bw at all their sizes"""
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        answer = json.loads(fabricbench("gate", "--transport", "shm", *words, "--format", "json", "-o", folder, build=build)[1])
    slower = " ".join(f"{row['benchmark']}:{row['size']}" for row in answer["rows"] if row["verdict"] == "slower")
    print(f"    {'' if build == BUILD else 'earlier: '}{answer['verdict']:<10} {answer['pairs']:>4} pairs {answer['seconds']:>5.1f} s   {slower[:80]}", flush=True)
    return answer


def gate_count(count: int) -> range:
    return range(int(os.environ.get("GATES", count)))


def fresh_folder(name: str) -> Path:
    shutil.rmtree(BUILD / name, ignore_errors=True)
    return BUILD / name


def tally(name: str, hits: list[bool], low: float = 0, high: float = 1) -> None:
    target = f">= {low:.0%}" if low else f"<= {high:.0%}"
    print(f"  {name:<52} {target:>12} {sum(hits):>3} of {len(hits)}  {'met' if low <= statistics.mean(hits) <= high else 'MISSED'}", flush=True)


def planted(percent: int, smallest: str) -> list[str]:
    """Both sides carry the shim, and one has it stretch the ping-pong."""
    settings = (f"LD_PRELOAD={BUILD}/tests/mpi_faults.so", "FAULT=stretch", "FAULT_RANK=0", f"FAULT_MIN={smallest}",
                "FAULT_PERCENT=0", f"FAULT_PERCENT={percent}")
    return [f"--env={setting}" for setting in settings]


def gate_itself() -> None:
    """A build against itself, at a threshold of 3%"""
    words = ("--env=SIDE=a", "--env=SIDE=b", "--threshold=3")
    answers, ratios = [], []
    for number in gate_count(20):
        earlier = one_gate(*words, "--within=5m", build=Path(BASE_BUILD)) if BASE_BUILD and number % 7 == 2 else None
        answers.append(one_gate(*words))
        if earlier:
            ratios.append(statistics.mean(answer["seconds"] for answer in answers[-2:]) / earlier["seconds"])
    tally("passes", [answer["verdict"] == "passed" for answer in answers], low=0.9)
    tally("fails", [answer["verdict"] in ("slower", "failed") for answer in answers], high=0.05)
    if ratios:
        report("time / the earlier release's", ratios, high=1 / 3)


def gate_six() -> None:
    """Latency made 6% slower, at a threshold of 3%"""
    tally("fails", [one_gate(*planted(6, "1"), "--threshold=3")["verdict"] == "slower" for _ in gate_count(20)], low=0.95)


def gate_one() -> None:
    """Latency at 1M made 1% slower, at a threshold of 0.5%"""
    answers = [one_gate(*planted(1, "1048576"), "--env=FAULT_MAX=1048576", "--threshold=0.5", "--within=1m") for _ in gate_count(10)]
    slower = [[(row["benchmark"], row["size"]) for row in answer["rows"] if row["verdict"] == "slower"] for answer in answers]
    tally("finds that row and no other within a minute", [rows == [("latency", 2**20)] for rows in slower], low=0.8)


def medians(*flags: str) -> dict[tuple[str, int], float]:
    """Of the first side's launch"""
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        fabricbench("run", "latency", "bw", "--share-launch", "--launches", 1, *flags, "-o", folder, *ROWS)
        records = map(json.loads, min(Path(folder).glob("*.jsonl")).read_text().splitlines())
    return {(record["metric"], record["size"]): record["median"] for record in records if record["type"] == "point"}


def turns() -> None:
    """A side that takes turns / the same side alone"""
    pairs = [(medians("--take-turns", "--env=SIDE=a", "--env=SIDE=b"), medians("--env=SIDE=a")) for _ in range(40)]
    for row in pairs[0][0]:
        report(f"{row[0]} {row[1]} B", [shared[row] / alone[row] for shared, alone in pairs], 0.95, 1.05)


def ucx_prefixes(*versions: str) -> list[str]:
    """A --ucx flag for each of these releases, or none if they cannot be had"""
    prefixes = Path(os.environ.get("UCX_PREFIXES", Path(os.environ.get("DEPS", ".deps")) / "gate-ucx"))
    missing = [version for version in versions if not (prefixes / version).is_dir()]
    if missing and subprocess.run([Path(__file__).parents[2] / "scripts/get-ucx", "-d", prefixes, *missing], stdout=subprocess.DEVNULL).returncode:
        print(f"  Skipped: UCX could not be installed. Set UCX_PREFIXES to a folder that has {', '.join(versions)}.")
        return []
    return [f"--ucx={version}={prefixes / version}" for version in versions]


def upgrade() -> None:
    """gate --plan upgrade, from UCX 1.16.0 to 1.22.0"""
    flags = ucx_prefixes("1.16.0", "1.22.0")
    if not flags:
        return
    answer = json.loads(fabricbench("gate", "--plan", "upgrade", *flags, "--format", "json", "-o", fresh_folder("upgrade"))[1])
    print(f"    {answer['verdict']}, {len(answer['rows'])} rows, {answer['seconds']:.0f} s: {answer['page']}")
    report("share of the rows undecided after 3 minutes", [answer["undecided"] / len(answer["rows"])], high=0.1)


def nights() -> None:
    """Two default runs over tcp, made apart, on UCX 1.14.1 and 1.16.0"""
    versions = ("1.14.1", "1.16.0")
    flags = ucx_prefixes(*versions)
    if not flags:
        return
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for version, flag in zip(versions, flags):
            fabricbench("run", "--transport", "tcp", flag, "-o", f"{folder}/{version}")
        code, output = fabricbench("compare", *(f"{folder}/{version}" for version in versions), "--format", "json")
    summary = [line.replace(f"{folder}/", "") for line in json.loads(output)["summary"]]
    print("".join(f"    {line}\n" for line in summary), end="")
    tally("exits with 1, and names a change of protocol", [code == 1 and any("slower" in line and "protocol" in line for line in summary)], low=1)
