"""How the time of reading grows with the input. FABRICBENCH_BEFORE may name another build's program, to hold this one against."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from launching import BUILD, report

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/tools"
PROGRAM = BUILD / "bin/fabricbench"
SIZES = [8 << shift for shift in range(24)]


def sweep(fixture: str, row: str) -> str:
    """The fixture's first table, with a row for each size."""
    lines = (FIXTURES / fixture).read_text().splitlines(keepends=True)
    first = next(i for i, line in enumerate(lines) if line.split()[:1] and line.split()[0].isdigit())
    return "".join(lines[:first]) + "".join(row.format(size=size, us=2 + size / 2e4, rate=size / (2 + size / 2e4)) + "\n" for size in SIZES)


def launches() -> dict[str, str]:
    """One launch of each tool."""
    nccl = "{size:12} {size:13}     float     sum      -1" + "  {us:7.2f}   40.00   60.00       0" * 2
    matrix = "".join(f"{row:2}" + f"{370.25:10}" * 8 + "\n" for row in range(8))
    return {
        "nccl-tests": sweep("nccl-new.txt", nccl) + "# Out of bounds values : 0 OK\n",
        "IMB": sweep("imb.txt", "{size:13}         1000 {us:12.2f} {rate:12.2f}") + "# All processes entering MPI_Finalize\n",
        "perftest": sweep("ib_write_bw.txt", " {size:<10} 5000             {rate:<18.2f} {rate:.2f}\t\t   0.072000") + "-" * 87 + "\n",
        "nvbandwidth": "Running device_to_device_memcpy_read_ce.\nmemcpy CE GPU(row) -> GPU(column) bandwidth (GB/s)\n  "
        + "".join(f"{column:10}" for column in range(8)) + f"\n{matrix}\nSUM device_to_device_memcpy_read_ce 23696.00\n\n",
        "OSU": sweep("osu.txt", "{size:<10}{us:18.2f}"),
    }


def generated(launches: int) -> str:
    return subprocess.run([BUILD / "tests/generate", "launches", "site", str(launches), "1"], check=True, capture_output=True, text=True).stdout


def inputs() -> dict[str, Callable[[int], str]]:
    """Each kind, for a number of launches."""
    tools, own = launches(), generated(1)
    collective = tools["OSU"].replace("Latency Test", "Allreduce Latency Test")

    def varied(text: str, number: int) -> str:
        return text.replace("2.00", f"2.{number:05}")

    def repeated(text: str) -> Callable[[int], str]:
        return lambda count: text * count

    return {
        **{f"tables of {tool}": repeated(text) for tool, text in tools.items()},
        "unknown rank counts": lambda count: "".join(varied(collective, n) for n in range(count)),
        "a setting for each table": lambda count: "".join(f"+ export UCX_RNDV_THRESH={n}\n{tools['OSU']}" for n in range(count)),
        "our own launches": generated,
        "a setting for each launch": lambda count: "".join(own.replace('"labels"', f'"settings":{{"UCX_RNDV_THRESH":"{n}"}},"labels"') for n in range(count)),
    }


def seconds_of(program: str | Path, command: str, path: Path) -> float:
    """Of processor time. A log has no date, so one is given."""
    words = command.format(f"{path}@time=2026-03-10", path.parent).split()
    process = subprocess.Popen([program, *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 7) and program == PROGRAM:
        raise SystemExit(f"{' '.join(words)} failed")
    return usage.ru_utime + usage.ru_stime


def logs() -> None:
    """Ten times the input, over ten times the time"""
    commands = {"export": "export {0}", "summary": "export {0} --format summary", "compare": "compare {0} {0}", "history": "history {0}",
                "plot": "plot {0} -o {1}/plot.svg", "report": "report {0} -o {1}/report.html"}
    before = os.environ.get("FABRICBENCH_BEFORE")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder) / "small", Path(folder) / "large"
        for kind, text in inputs().items():
            small.write_text(text(300))
            large.write_text(text(3000))
            for name, command in commands.items():
                times = [seconds_of(PROGRAM, command, large) for _ in range(3)]
                report(f"{name}, {kind}", [time / seconds_of(PROGRAM, command, small) / 10 for time in times], high=1.5)
                if before:
                    report("  over the time before", [time / seconds_of(before, command, large) for time in times], high=1)
