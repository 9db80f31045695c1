#!/usr/bin/env python3
"""Runs the real benchmarks on a simulated fabric, in SimGrid's virtual time (Debian's libsimgrid-dev).

  simulate.py build DIR                     from the project's root: builds DIR/bin with smpicc
  simulate.py run FABRIC [FAULT]... -- PROGRAM [FLAG]...

FABRIC is a folder from route-fabric. A cable carries 25 GB/s each way, shared fairly among the flows that its routes
give it. FAULT slows the cable at one port, as in 'leaf1[10]=6' or 'n005[1]=6' in GB/s; with '>' for '=', only outwards.
"""
import os
import pathlib
import re
import subprocess
import sys
import tempfile

Port = tuple[str, int]
HOST_NAME = """#include <simgrid/host.h>
#include <stdio.h>
int __wrap_gethostname(char *name, size_t room) { snprintf(name, room, "%s", sg_host_self_get_name()); return 0; }
"""


def build(folder: pathlib.Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    shim = folder.resolve() / "host_name.o"
    subprocess.run(["cc", "-fPIC", "-xc", "-c", "-o", shim, "-"], input=HOST_NAME, text=True, check=True)
    settings = ["MPICC=smpicc", "UCX_HOME=", "CUDA_HOME=", "OSHCC=", "CFLAGS=-O2 -fPIC", f"LDFLAGS={shim} -Wl,--wrap=gethostname"]
    return subprocess.call(["make", "-s", f"BUILD={folder}", f"SHARED_BUILD={folder}", *settings, f"{folder}/bin/fabricbench-mpi"], close_fds=False)  # for make's job server


def read_cables(text: str) -> dict[Port, Port]:
    cables = {}
    for line in text.splitlines():
        if head := re.match(r'(?:Switch|Ca)\s.*?# "([^" ]+)', line):
            device = head[1]
        elif end := re.match(r'\[(\d+)\].*?"[SH]-\w+"\[(\d+)\].*?"([^" ]+)', line):
            cables[device, int(end[1])] = (end[3], int(end[2]))
    return cables


def read_routes(text: str) -> dict[tuple[str, str], int]:
    routes = {}
    for line in text.splitlines():
        if head := re.match(r"Unicast lids .*\((\S+)\):", line):
            switch = head[1]
        elif row := re.match(r"0x\w+ (\d+) : \(Channel Adapter .*?'([^' ]+)", line):
            routes[switch, row[2]] = int(row[1])
    return routes


def platform(fabric: pathlib.Path, faults: list[str]) -> tuple[list[str], str]:
    cables = read_cables((fabric / "ibnetdiscover.txt").read_text())
    routes = read_routes((fabric / "dump_fts.txt").read_text())
    hosts = sorted({host for _, host in routes})
    rate = dict.fromkeys(cables, 25.0)
    for fault in faults:
        if not (parts := re.fullmatch(r"(\w+)\[(\d+)\]([=>])([\d.]+)", fault)):
            sys.exit(f"{fault} is not a fault; write one like leaf1[10]=6")
        device, number, way, figure = parts.groups()
        port = (device, int(number))
        for end in (port, cables[port]) if way == "=" else (port,):
            rate[end] = float(figure)

    def hops(source: str, target: str) -> str:
        path = [(source, 1)]
        while (device := cables[path[-1]][0]) != target:
            path.append((device, routes[device, target]))
        return "".join(f'<link_ctn id="{device}_{number}"/>' for device, number in path)

    lines = ['<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
             '<platform version="4.1"><zone id="fabric" routing="Full">',
             *(f'<host id="{host}" speed="1Gf"/>' for host in hosts),
             *(f'<link id="{device}_{number}" bandwidth="{gb}GBps" latency="250ns"/>' for (device, number), gb in rate.items()),
             *(f'<route src="{a}" dst="{b}" symmetrical="NO">{hops(a, b)}</route>' for a in hosts for b in hosts if a != b),
             "</zone></platform>"]
    return hosts, "\n".join(lines)


def run(fabric: pathlib.Path, faults: list[str], command: list[str]) -> int:
    hosts, xml = platform(fabric, faults)
    with tempfile.TemporaryDirectory() as work:
        pathlib.Path(work, "platform.xml").write_text(xml)
        pathlib.Path(work, "hosts").write_text("\n".join(hosts) + "\n")
        model = ["smpi/simulate-computation:no", "network/model:CM02", "network/crosstraffic:0", "smpi/coll-selector:mpich"]
        # The watchdog's thread crashes SMPI, and with no launcher's variables a fabric benchmark takes itself for one rank.
        return subprocess.call(["smpirun", "-np", str(len(hosts)), "-platform", f"{work}/platform.xml", "-hostfile", f"{work}/hosts",
                                *(f"--cfg={item}" for item in model), "--log=root.thres:warning", *command, "--timeout", "0"],
                               env={**os.environ, "PMI_SIZE": str(len(hosts))})


match sys.argv[1:]:
    case ["build", folder]:
        sys.exit(build(pathlib.Path(folder)))
    case ["run", fabric, *rest] if "--" in rest:
        sys.exit(run(pathlib.Path(fabric), rest[:rest.index("--")], rest[rest.index("--") + 1:]))
    case _:
        sys.exit(__doc__)
