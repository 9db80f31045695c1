"""How often bisect and tune get known cases right on this machine, for bench.py.

SEARCHES=N makes N searches of each kind, in place of 10 and 20.
"""

import json
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from gate import fabricbench, tally, ucx_prefixes
from launching import BUILD, report

# Installs this build's programs behind a script that preloads the fault shim.
INSTALL = f"""set -e
mkdir "$PREFIX/bin"
{{ echo '#!/bin/sh'; cat settings; echo {shlex.quote('exec ' + shlex.quote(f'{BUILD}/bin') + '/"${0##*/}" "$@"')}; }} >"$PREFIX/bin/fabricbench-mpi"
chmod +x "$PREFIX/bin/fabricbench-mpi"
ln -s fabricbench-mpi "$PREFIX/bin/fb_latency"
"""


def search(*words: object, flags: str = "") -> Any:
    start = time.monotonic()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        answer = json.loads(fabricbench(*words, "--format", "json", "-o", folder, "--", *flags.split())[1])
    return answer | {"wall": time.monotonic() - start}


def repeats(usual: int) -> range:
    return range(int(os.environ.get("SEARCHES", usual)))


def make_repository(folder: Path, culprit: int, broken: int) -> list[str]:
    """32 commits, oldest first"""
    def git(*words: str) -> str:
        return subprocess.run(["git", "-C", folder, "-c", "user.name=bench", "-c", "user.email=bench@example.org", *words],
                              check=True, capture_output=True, text=True).stdout

    git("init")
    for number in range(32):
        shim = shlex.quote(f"{BUILD}/tests/mpi_faults.so")
        (folder / "settings").write_text(f"# {number}\nexport LD_PRELOAD={shim} FAULT=stretch FAULT_RANK=0 FAULT_PERCENT={10 * (number >= culprit)}\n")
        (folder / "install.sh").write_text("exit 1\n" if number == broken else INSTALL)
        git("add", "-A")
        git("commit", "-m", f"Commit {number}")
    return git("rev-list", "--reverse", "HEAD").split()


def bisect_releases() -> None:
    """bisect over five releases of UCX, for latency over tcp at 256K"""
    prefixes = ucx_prefixes("1.12.1", "1.13.1", "1.14.1", "1.16.0", "1.19.0")
    if prefixes:
        answer = search("bisect", "latency", "--transport", "tcp", *prefixes, flags="--sizes 256K")
        print(f"    {answer['message']}, in {answer['wall']:.0f} s")
        tally("names 1.16.0", [answer["verdict"] == "found" and answer["first_bad"] == "1.16.0"], low=1)


def bisect_commits() -> None:
    """bisect over 32 commits, of which one makes latency 10% slower and the middle one does not build"""
    hits = []
    for run in repeats(10):
        culprit = (21, 5, 30, 12, 1, 26, 9, 18, 31, 3)[run % 10]
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            commits = make_repository(Path(folder), culprit, broken=15)
            answer = search("bisect", "latency", "--transport", "shm", "--git", folder, "--good", commits[0], "--bad", commits[-1],
                            "--make", "sh install.sh", flags="--sizes 8,64K")
        hits.append(answer["verdict"] == "found" and answer["first_bad"] == commits[culprit] and list(answer["skipped"]) == [commits[15]])
        pairs = " ".join(str(step["launches"]) for step in answer["steps"])
        print(f"    commit {culprit:>2}: {answer['verdict']:<10} {'right' if hits[-1] else 'WRONG'} {answer['wall']:>5.1f} s   pairs: {pairs}", flush=True)
    tally("names that commit", hits, low=0.9)


def tune_tcp() -> None:
    """tune for latency over tcp on UCX 1.19.0, at all sizes"""
    prefixes = ucx_prefixes("1.19.0")
    if prefixes:
        answer = search("tune", "latency", "--transport", "tcp", *prefixes)
        print(f"    {answer['verdict']}:", *(f"{name}={value}" for name, value in answer["settings"].items()))
        ratios = [row["ratio"] for row in answer["rows"] if row["size"] == 2**18] if answer["verdict"] == "tuned" else [1]
        report("latency at 256K, tuned / defaults", ratios, high=0.5)
        report("seconds / 240", [answer["wall"] / 240], high=1)


def tune_harm() -> None:
    """tune for latency over shm on UCX 1.22.0, and then the upgrade plan with what it advises"""
    prefixes = ucx_prefixes("1.22.0")
    if not prefixes:
        return
    answer = search("tune", "latency", "--transport", "shm", *prefixes)
    settings = [f"--env={name}={value}" for name, value in answer["settings"].items()]
    said = [*answer.get("costs", []), *answer.get("doubts", [])]
    print(f"    {answer['verdict']} in {answer['wall']:.0f} s:", *settings, *(f"\n      {line[:120]}" for line in said))
    if not settings:
        return
    rows = search("gate", "--plan", "upgrade", *prefixes, "--side=defaults=", f"--side=tuned={shlex.join(settings)}")["rows"]
    warned = {(row["series"], row["size"]) for row in answer["held"]["rows"] if row["verdict"] in ("slower", "unsure")}
    unsaid = [f"{row['series']} {row['size']} ({row['ratio']:.2f})" for row in rows if row["verdict"] == "slower" and (row["series"], row["size"]) not in warned]
    print(f"    {sum(row['verdict'] == 'slower' for row in rows)} rows are slower; without a warning:", *unsaid or ["none"])
    tally("warned of every row that is slower", [not unsaid], low=1)


def tune_nothing() -> None:
    """tune with four candidates that do nothing"""
    kept = []
    for _ in repeats(20):
        answer = search("tune", "latency", "--transport", "shm", *(f"--env=NOTHING_{name}=1" for name in "ABCD"), flags="--sizes 8,64K,1M")
        kept.append(answer["verdict"] == "keep the defaults")
        print(f"    {answer['verdict']:<18} {answer['wall']:>5.1f} s   {'after a gate' if 'proof' in answer else ''}", flush=True)
    tally("keeps the defaults", kept, low=0.95)
