"""The time of every osu_* program beside OSU's, and of every command on a small input and a large one."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from launching import BUILD, OSU_DIR, launch, osu_path, print_row, report, seconds

ROUNDS = 3


def sweep_seconds(program: Path) -> float | None:
    """None if it gives no figure on two ranks"""
    start = time.perf_counter()
    try:
        output = launch(program)
    except subprocess.CalledProcessError:
        return None
    has_figures = any(line.split()[-1].replace(".", "").isdigit() for line in output.splitlines() if line.strip()[:1].isdigit() or line.startswith("nprocs"))
    return time.perf_counter() - start if has_figures or program.name in ("osu_hello", "osu_init") else None


def all_sweeps() -> None:
    """The default sweep of every osu_* program, less an empty launch: the seconds that ours takes more"""
    if not OSU_DIR:
        return
    theirs = {path.name: path for path in Path(OSU_DIR).rglob("osu_*") if path.is_file() and not path.suffix and os.access(path, os.X_OK)}
    empty = statistics.median(seconds(lambda: launch(osu_path("hello"))) for _ in range(5))
    totals, left_out = [0.0, 0.0], []
    for mine in sorted((BUILD / "bin").glob("osu_*")):
        times: list[list[float]] = [[], []]
        for turn in range(2 * ROUNDS if mine.name in theirs else 0):
            side = (turn + turn // 2 + 1) % 2
            if (taken := sweep_seconds(theirs[mine.name] if side else mine)) is None:
                break
            times[side].append(taken - empty)
        if len(times[0] + times[1]) < 2 * ROUNDS:
            left_out.append(mine.name[4:])
            continue
        medians = [statistics.median(side) for side in times]
        totals = [total + median for total, median in zip(totals, medians)]
        gaps = [a - b for a, b in zip(*times)]
        print_row(f"{mine.name}: {medians[0]:.2f} s and {medians[1]:.2f} s", max(medians[0] - medians[1], 0), (min(gaps), max(gaps)), "*", high=0.15)
    report(f"all together, {totals[0]:.1f} s / {totals[1]:.1f} s", [totals[0] / totals[1]], high=0.5)
    print("  Left out, since one of the two is not built or gives no figure here:", *left_out)


def command_seconds(folder: Path, *words: object) -> float:
    start = time.perf_counter()
    done = subprocess.run([BUILD / "bin/fabricbench", *map(str, words)], cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in (0, 1, 7):
        raise SystemExit(done.stderr)
    return time.perf_counter() - start


def times_at(folder: Path, scale: int) -> dict[str, float]:
    """`scale` is 1 or 10"""
    def generate(name: str, *words: object) -> None:
        with (folder / name).open("w") as output:
            subprocess.run([BUILD / "tests/generate", *map(str, words)], stdout=output, check=True)

    for seed, side in enumerate(("old", "new")):
        generate(f"{side}.jsonl", "launches", side, 200 * scale, seed)
    generate("links.jsonl", "links", round(100 * scale**0.5))
    (folder / "job.log").write_text("step done, residual 0.25\n" * 20000 * scale)
    (folder / "held.yaml").write_text("{benchmarks: [latency], flags: -m 8:8}")
    sides, few = ("old.jsonl", "new.jsonl"), ("--transport=shm", "--", "-m", f"1:{scale}:+1")
    builds = [f"--build={name}={folder / name}" for name in "ab"]
    for name in "ab":
        subprocess.run(["cp", "-a", BUILD / "bin", folder / name], check=True)
    commands: list[tuple[object, ...]] = [
        ("list",), ("health",), ("compare", *sides), ("plot", *sides, "--by=ucx", "-o", "p.svg"), ("report", *sides, "-o", "r.html"), ("export", *sides),
        ("history", *sides), ("baseline", "old.jsonl", "-o", "b.yaml"), ("accept", "links.jsonl"), ("doctor", "--log", "job.log"),
        ("run", "latency", "--launches=2", "-o", "run", *few), ("soak", "latency", "--launches=2", "-o", "soak", *few),
        ("gate", "latency", "--env=A=1", "--env=A=2", "--threshold=20", "-o", "gate", *few),
        ("bisect", "latency", *builds, "--threshold=20", "-o", "bisect", *few),
        ("tune", "latency", "--env=A=1", "--hold=held.yaml", "--threshold=20", "-o", "tune", *few)]
    return {str(words[0]): command_seconds(folder, *words) for words in commands}


def all_commands() -> None:
    """Every command that one machine can run: its time on ten times the input / on a small one"""
    with tempfile.TemporaryDirectory(dir=BUILD) as small, tempfile.TemporaryDirectory(dir=BUILD) as large:
        few, many = times_at(Path(small), 1), times_at(Path(large), 10)
    for name in few:
        report(f"{name}: {few[name]:.2f} s and {many[name]:.2f} s", [many[name] / few[name]], high=15)
