#!/usr/bin/env python3
"""clusters.py CASE DIR: writes a made-up cluster's results/, rules.yaml and topology.conf.

The sweeps are those of fabricbench 0.1.0, which knew nothing of switches: all pairs in parallel rounds, and then three retests
alone for at most 8N links. Stored results are like that. The flows of a round share a leaf's uplinks evenly.
"""
import collections
import json
import pathlib
import random
import statistics
import sys
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]
Pair = tuple[int, int]
Share = Callable[[int, int, list[Pair]], float]  # of a sound link's bandwidth, beside the pairs of its round
Latency = Callable[[int, int], float]
Ports = Callable[[str], list[Record]]
LINE_RATE = "{benchmark: links, size: 4M, limit: bandwidth >= 90% of line rate}"
STRICT = "transport: rc\ncoverage: 100%\nports: each\n"
chance = random.Random(1)


def names(count: int, prefix: str = "n") -> list[str]:
    return [f"{prefix}{i:03d}" for i in range(count)]


def port(device: str = "mlx5_0:1", rate: int = 200, state: str = "ACTIVE", layer: str = "InfiniBand") -> Record:
    return {"device": device, "state": state, "link_layer": layer, "rate_gbps": rate}


def put(name: str, text: str) -> None:
    path = pathlib.Path(sys.argv[2], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Run:
    count = 0

    def __init__(self, benchmark: str, hosts: list[str], ports: Ports, device: str, **header: Any) -> None:
        Run.count += 1
        self.name, self.hosts, self.device = f"{Run.count:04d}-{benchmark}", hosts, device
        self.records: list[Record] = []
        used: list[Record] = [{**own, "host": host} for host in hosts for own in ports(host) if own["device"] == device]
        self.rates: list[float] = [125 * float(own["rate_gbps"]) for own in used]
        self.add("run", format=1, benchmark=benchmark, api="mpi", ranks=len(hosts), labels={}, version="0.1.0", hosts=hosts,
                 stack={"mpi": "Open MPI 4.1.4", "ucx": "1.13.1"}, transport={"requested": "rc", "used": ["rc_mlx5"], "devices": [device]},
                 params={"datatype": "MPI_CHAR", "memory": "host", "device": device, "nodes": len(hosts)}, time="2026-03-10T02:00:00Z",
                 ports=used, port_count=sum(len(ports(host)) for host in hosts), **header)
        for host in hosts:
            self.add("ports", host=host, ports=ports(host))
            self.add("node", host=host, mpi="Open MPI 4.1.4", ucx="1.13.1", ucx_build="1e8a")

    def add(self, kind: str, **fields: Any) -> None:
        self.records.append({"type": kind, "run": self.name, **fields})

    def point(self, size: int, metric: str, value: float, **fields: Any) -> None:
        self.add("point", size=size, metric=metric, unit="us" if metric == "latency" else "MB/s", mean=round(value, 4),
                 median=round(value, 4), iterations=100, validated=True, transport=["rc_mlx5"], devices=self.device, **fields)

    def end(self, **fields: Any) -> None:
        self.add("end", status="ok", **fields)
        put(f"results/{self.name}.jsonl", "".join(json.dumps(record) + "\n" for record in self.records))


def pairs_of_round(number: int, count: int) -> list[Pair]:
    rounds = count | 1 if count % 2 else count - 1
    partners = ((a, (number - a) % rounds) for a in range(rounds))
    return [(a, rounds if a == b else b) for a, b in partners if a < b or (a == b and rounds < count)]


def links(hosts: list[str], share: Share = lambda a, b, load: 1, latency: Latency = lambda a, b: 1.2, tolerance: float = 0.2,
          disturbed: float = 0, ports: Ports = lambda host: [port()], device: str = "mlx5_0:1") -> None:
    run = Run("links", hosts, ports, device, tolerance=tolerance)

    def measure(a: int, b: int, load: list[Pair], **attempt: int) -> tuple[float, float]:
        is_hit, line = chance.random() < disturbed, min(run.rates[a], run.rates[b])
        time, rates = latency(a, b) * chance.gauss(1, 0.015), []
        run.point(8, "latency", time, src=hosts[a], dst=hosts[b], **attempt)
        for x, y in (a, b), (b, a):
            rates.append(line * 0.97 * chance.gauss(1, 0.003) * share(x, y, load) * (chance.uniform(0.6, 0.88) if is_hit else 1))
            run.point(4 << 20, "bandwidth", rates[-1], src=hosts[x], dst=hosts[y], line_rate_share=round(rates[-1] / line, 5), **attempt)
        return time, min(rates)

    rounds = [pairs_of_round(number, len(hosts)) for number in range(len(hosts) - 1 + len(hosts) % 2)]
    first = {pair: measure(*pair, pairs) for pairs in rounds for pair in pairs}
    usual_time = statistics.median(time for time, _ in first.values())
    usual_rate = statistics.median(rate for _, rate in first.values())

    def is_short(figures: tuple[float, float]) -> bool:
        return figures[0] > 2 * usual_time or figures[1] < (1 - tolerance) * usual_rate

    suspects = sorted((pair for pair in first if is_short(first[pair])), key=lambda p: min(first[p][1] / usual_rate, usual_time / first[p][0]))
    tried: collections.Counter[int] = collections.Counter()
    bad: collections.Counter[int] = collections.Counter()
    for a, b in suspects[:8 * len(hosts)]:
        poor = 3
        if not any(bad[end] >= 3 and 3 * bad[end] > 2 * tried[end] for end in (a, b)):
            poor = sum(is_short(measure(a, b, [], attempt=i)) for i in (1, 2, 3))
            tried.update((a, b))
            bad.update((a, b) if poor == 3 else ())
        run.add("link", src=hosts[a], dst=hosts[b], status="bad" if poor == 3 else "unstable" if poor else "slow-under-load",
                detail=f"it fell short of the rest, and again in {poor} of 3 retests alone")
    run.end(complete=True)


def allreduce(hosts: list[str], latency: float) -> None:
    run = Run("allreduce", hosts, lambda host: [port()], "mlx5_0:1")
    run.point(8, "latency", latency)
    run.end()


def rules(*lines: str, head: str = STRICT) -> None:
    put("rules.yaml", head + "rules:\n" + "".join(f"  - {line}\n" for line in lines or [LINE_RATE]))


def leaves(hosts: list[str], size: int) -> None:
    groups = [hosts[i:i + size] for i in range(0, len(hosts), size)]
    put("topology.conf", "".join(f"SwitchName=leaf{i} Nodes={','.join(group)}\n" for i, group in enumerate(groups)) +
        f"SwitchName=spine Switches=leaf[0-{len(groups) - 1}]\n")


def uplinks(size: int, width: Callable[[int], int]) -> Share:
    """`width` gives a leaf's uplinks, in links of a node."""
    def share(a: int, b: int, load: list[Pair]) -> float:
        if a // size == b // size or not load:
            return 1
        return min(1, *(width(leaf) / sum((x // size == leaf) != (y // size == leaf) for x, y in load) for leaf in (a // size, b // size)))
    return share


def tree(count: int, size: int, share: Share, tolerance: float = 0.05, rule: str = LINE_RATE) -> None:
    links(names(count), share, lambda a, b: 1.1 if a // size == b // size else 1.5, tolerance)
    leaves(names(count), size)
    rules(rule)


def two_types(head: str) -> None:
    cpus, gpus = names(48, "cpu"), names(16, "gpu")
    for rail in range(4):
        links(gpus if rail else cpus + gpus, device=f"mlx5_{rail}:1",
              ports=lambda host: [port(rate=100)] if host in cpus else [port(f"mlx5_{i}:1") for i in range(4)])
    rails = ", ".join(f'"mlx5_{i}:1": 200 Gb/s' for i in range(4))
    rules(head=head + 'inventory:\n  - {hosts: "cpu[000-047]", ports: {"mlx5_0:1": 100 Gb/s}}\n'
          f'  - {{hosts: "gpu[000-015]", ports: {{{rails}}}}}\n')


def write(case: str) -> None:
    hosts = names(64)
    one_port = STRICT + 'inventory:\n  - ports: {"mlx5_0:1": 200 Gb/s}\n'
    rules()
    match case:
        case "healthy":
            tree(64, 16, lambda a, b, load: 1)
        case "oversub-2to1":
            tree(64, 16, uplinks(16, lambda leaf: 8), 0.2)
        case "oversub-two-leaves":
            tree(64, 32, uplinks(32, lambda leaf: 16), 0.2, LINE_RATE.replace("90", "45"))
        case "ecmp":
            tree(64, 16, lambda a, b, load: 0.5 if load and a // 16 != b // 16 and chance.random() < 0.2 else 1, 0.2)
        case "lost-uplinks":
            tree(64, 16, uplinks(16, lambda leaf: 8 if leaf == 2 else 16))
        case "lost-uplinks-small":
            tree(16, 4, uplinks(4, lambda leaf: 2 if leaf == 2 else 4))
        case "lost-spine":
            tree(16, 8, uplinks(8, lambda leaf: 5))
        case "bad-uplink-cable":  # Uplink 5 of leaf2 carries what leaves for every 16th node, and all that comes down to n037.
            tree(64, 16, lambda a, b, load: 0.25 if a // 16 != b // 16 and ((a // 16 == 2 and b % 16 == 5) or b == 37) else 1)
        case "far-rack":
            links(names(40), latency=lambda a, b: 1.7 if a // 32 == b // 32 else 3.6)
            leaves(names(40), 32)
            rules(LINE_RATE, "{benchmark: links, limit: latency <= 4 us}")
        case "three-tier":
            links(names(128), latency=lambda a, b: 1.05 if a // 16 == b // 16 else 1.35 if a // 96 == b // 96 else 1.7)
            leaves(names(128), 16)
        case "two-types":
            two_types("transport: rc\n")
        case "two-types-coverage":
            two_types(STRICT)
        case "storage-port-some":
            links(hosts, ports=lambda host: [port(), port("mlx5_1:1", 100) if host < "n040" else port("mlx5_1:1", 10, "DOWN")])
            rules(head=one_port)
        case "mgmt-port":
            links(hosts, ports=lambda host: [port(), port("mlx5_2:1", 25, layer="Ethernet")])
            rules(head=one_port)
        case "disturbed-1pct":
            links(names(256), disturbed=0.01, tolerance=0.05)
        case "all-slow":
            links(hosts, lambda a, b, load: 0.1, lambda a, b: 25)
        case "slow-node":
            links(hosts, lambda a, b, load: 0.4 if 7 in (a, b) else 1)
        case "one-direction":
            links(hosts, lambda a, b, load: 0.6 if a == 7 else 1)
        case "slow-latency-node":
            links(hosts, latency=lambda a, b: 2.2 if 7 in (a, b) else 1.2)
        case "other-cluster":
            links(hosts)
            allreduce(names(64, "old"), 12)
            rules(LINE_RATE, "{benchmark: allreduce, size: 8, limit: latency <= 30 us}", head="transport: rc\nnodes: 64\n")
        case "bisection-share":
            bisection = Run("bisection", hosts, lambda host: [port()], "mlx5_0:1")
            bisection.point(1 << 20, "bandwidth", 64 * 25000 * 0.9)
            bisection.end()
            rules("{benchmark: bisection, limit: bandwidth >= 80% of line rate}", head="")
        case "slow-rack-allreduce":
            for rack in range(8):
                allreduce(hosts[8 * rack:8 * rack + 8], 60 if rack == 3 else 6 + rack / 100)
            leaves(hosts, 8)
            rules("{benchmark: allreduce, size: 8, limit: latency within 10% of fleet median}", head="transport: rc\n")
        case "allreduce-one-node":
            links(hosts)
            allreduce(hosts, 95)
            rules(LINE_RATE, "{benchmark: allreduce, size: 8, limit: latency <= 30 us}", head="transport: rc\nnodes: 64\n")
        case "scaling":
            for nodes, latency in (2, 3.0), (8, 4.0), (64, 5.0):
                allreduce(hosts[:nodes], latency)
        case _:
            sys.exit(f"there is no case {case}")


if len(sys.argv) != 3:
    sys.exit(__doc__)
write(sys.argv[1])
