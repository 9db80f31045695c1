"""What the profiler costs, and how well a replay foretells an application, for bench.py."""

import json
import os
import re
import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gate import fabricbench, fresh_folder, ucx_prefixes
from launching import BUILD, interleaved, launch, report, seconds, table

STENCIL = [str(BUILD / "tests/stencil")]
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")


def lammps() -> list[str]:
    """Its melt example, for long enough that the start-up is a small part"""
    (BUILD / "in.melt").write_text(MELT.read_text().replace("250", "2000"))
    return ["lmp", "-log", "none", "-in", str(BUILD / "in.melt")]


def under_profiler(folder: Path | str, command: list[str]) -> list[str]:
    return [str(BUILD / "bin/fabricbench"), "profile", "-o", str(folder), "--", *command]


def has_applications() -> bool:
    if not (found := MELT.exists() and HPCC_INPUT.exists()):
        print("  The rows of LAMMPS and HPCC are skipped: install Debian's lammps, lammps-examples and hpcc.")
    return found


def lammps_result(command: list[str], transport: str) -> list[list[float]]:
    return [list(map(float, line.split())) for line in launch(*command, transport=transport).splitlines() if re.fullmatch(r"\s*\d+(\s+[-\d.e]+){5}\s*", line)]


def hpcc_result(command: list[str], transport: str) -> list[str]:
    Path("hpccoutf.txt").unlink(missing_ok=True)
    launch(*command, transport=transport)
    return re.findall(r"^(?:Success|HPL_[RAXB]norm\w|PTRANS_residual|\w+_Errors|MPIFFT_maxErr)=.*", Path("hpccoutf.txt").read_text(), re.MULTILINE)


def cost_of(name: str, command: list[str], result: Callable[[list[str], str], Any], pairs: int) -> None:
    for transport in "shm", "tcp":
        plain = result(command, transport)
        same = bool(plain) and plain == result(under_profiler(f"{name}-{transport}", command), transport)
        summary = Path(f"{name}-{transport}/profile-summary.txt").read_text()
        print(f"  {name} over {transport}: results {'unchanged' if same else 'DIFFER'}; {re.findall('were sent: (.*)', summary)[0]}")
    report(f"{name}: the whole launch, profiled / plain",
           interleaved(lambda: seconds(lambda: launch(*under_profiler(name, command))), lambda: seconds(lambda: launch(*command)), pairs), high=1.02)


def profiler() -> None:
    """What a profile costs"""
    home = Path.cwd()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        os.chdir(folder)
        ping_pong = [str(BUILD / "tests/bare_mpi"), "latency", "8"]
        both = [[table(launch(*command))[0][1] for command in (under_profiler("p", ping_pong), ping_pong)] for _ in range(20)]
        # One way is a send and a receive.
        report("8 B ping-pong: ns added to a call / 30", [500 * (a - b) / 30 for a, b in both if 1 / 1.7 < a / b < 1.7], high=1)
        if has_applications():
            cost_of("lammps", lammps(), lammps_result, 10)
            for size, pairs in (1000, 20), (3000, 6):
                on_two = re.sub(r"^2( +Ps)", r"1\1", HPCC_INPUT.read_text(), flags=re.MULTILINE)
                Path("hpccinf.txt").write_text(re.sub(r"^1000( +Ns)", rf"{size}\1", on_two, flags=re.MULTILINE))
                cost_of(f"hpcc-{size}", ["hpcc"], hpcc_result, pairs)
        os.chdir(home)


def old_and_new() -> list[str]:
    return [str(Path(flag.split("=")[2]).resolve()) for flag in ucx_prefixes("1.14.1", "1.19.0")]


def profile_on(prefix: str, name: str, command: list[str]) -> Path:
    folder = fresh_folder(f"profile-{name}")
    launch(f"LD_PRELOAD={prefix}/lib/libucp.so.0", *under_profiler(folder, command), transport="tcp")
    return folder


def verdict(command: str, *words: object) -> Any:
    return json.loads(fabricbench(command, *words, "-o", fresh_folder("application"), "--format", "json")[1])


def replays() -> None:
    """gate --profile against gate --command, from UCX 1.14.1 to 1.19.0 over tcp"""
    prefixes = old_and_new()
    for name, command in [("stencil", STENCIL), *([("lammps", lammps())] if has_applications() else [])] if prefixes else []:
        sides = ["--ucx", f"old={prefixes[0]}", "--ucx", f"new={prefixes[1]}"]
        replayed = verdict("gate", "--profile", profile_on(prefixes[0], name, command), *sides)
        whole = verdict("gate", "--command", shlex.join(command), "-n", 2, "--transport", "tcp", *sides)
        changes = []
        for title, gate in ("--profile", replayed), ("--command", whole):
            row = gate["rows"][0]
            changes.append((row["communication"]["new"], row["communication"]["base"]))
            print(f"  {name}, {title}: {gate['verdict']} in {gate['seconds']:.0f} s; the run takes {row['ratio']:.3f} times as long, "
                  f"and its communication {row['communication']['new']:.3f} s against {row['communication']['base']:.3f}")
        factors, added = [new / base for new, base in changes], [new - base for new, base in changes]
        report(f"{name}: the factor, predicted / measured", [factors[0] / factors[1]], 0.75, 1.25)
        if whole["verdict"] == "slower":
            report(f"{name}: the seconds added, predicted / measured", [added[0] / added[1]], 0.75, 1.25)


def tune_profile() -> None:
    """tune --profile for the stencil code, on UCX 1.19.0 over tcp"""
    if not (prefixes := old_and_new()):
        return
    tuned = verdict("tune", "--profile", profile_on(prefixes[1], "stencil", STENCIL), "--ucx", f"new={prefixes[1]}")
    settings = [f"{name}={value}" for name, value in tuned["settings"].items()]
    print(f"  {tuned['verdict']} in {tuned['seconds']:.0f} s: {' '.join(settings)}")

    def loop_time(prefix: str, *more: str) -> float:
        return float(launch(f"LD_PRELOAD={prefix}/lib/libucp.so.0", *more, *STENCIL, transport="tcp").split()[-2])

    report("its loop, untuned / on 1.14.1", interleaved(lambda: loop_time(prefixes[1]), lambda: loop_time(prefixes[0]), 8), low=1.2)
    report("its loop, tuned / on 1.14.1", interleaved(lambda: loop_time(prefixes[1], *settings), lambda: loop_time(prefixes[0]), 8), high=1.2)
