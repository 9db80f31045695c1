"""Ten times the nodes must not cost accept or baseline over 15 times the time."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from launching import BUILD, report


def user_seconds(*words: object) -> float:
    """Of the processor, so that a busy machine does not count."""
    _, status, usage = os.wait4(subprocess.Popen([BUILD / "bin/fabricbench", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise SystemExit(f"fabricbench {words[0]} failed")
    return usage.ru_utime


def write_run(name: str, benchmark: str, hosts: list[str], labels: dict[str, str], points: list[dict[str, object]]) -> str:
    run: dict[str, object] = {"type": "run", "format": 1, "benchmark": benchmark, "api": "mpi", "ranks": max(len(hosts), 2), "hosts": hosts, "labels": labels}
    records: list[dict[str, object]] = [run, *({"type": "point", "validated": True, **point} for point in points), {"type": "end", "status": "ok"}]
    return "".join(json.dumps({**record, "run": name}, separators=(",", ":")) + "\n" for record in records)


def times_for(folder: Path, nodes: int) -> dict[str, float]:
    hosts = [f"n{node}" for node in range(nodes)]
    each, noisy, baseline, by_hand = (folder / name for name in ("each.jsonl", "noisy.jsonl", "baseline.yaml", "rules.yaml"))
    sweep: list[dict[str, object]] = [{"size": 1 << shift, "metric": "latency", "unit": "us", "mean": 1 + shift} for shift in range(23)]
    each.write_text("".join(write_run(host, "latency", [host], {"node": host}, sweep) for host in hosts))
    by_hand.write_text("rules:\n" + "".join(f"  - {{benchmark: latency, size: 8, where: {{node: {host}}}, limit: latency <= 3 us}}\n" for host in hosts))
    noisy.write_text(write_run("r", "noise", hosts, {}, [
        {"size": None, "src": host, "dst": f"cpu{core}", "metric": metric, "unit": unit, "mean": 0.1 if core else 5}
        for host in hosts for core in range(8) for metric, unit in (("usual_loss", "%"), ("period", "us"), ("periodic_detour", "us"))]))
    return {"baseline --per-node": user_seconds("baseline", each, "--per-node", "-o", baseline),
            "accept of that baseline": user_seconds("accept", each, "--rules", baseline),
            "accept, a failed rule for each node": user_seconds("accept", each, "--rules", by_hand),
            "accept, a noisy core on each node": user_seconds("accept", noisy)}


def verdicts() -> None:
    """10,000 nodes / 1,000, in the processor's time"""
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        few, many = [times_for(Path(name), 1000) for _ in range(5)], times_for(Path(name), 10000)
    for case, taken in many.items():
        report(f"{case} ({taken:.1f} s)", [taken / times[case] for times in few], high=15)
