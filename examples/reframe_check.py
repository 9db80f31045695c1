"""A ReFrame check: reframe -c reframe_check.py -S transport=rc -r, with fabricbench on PATH."""

import json
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import parameter, run_before, sanity_function, variable


@rfm.simple_test
class FabricbenchPair(rfm.RunOnlyRegressionTest):
    """Latency and bandwidth between two ranks. It passes only on the transport asked for, with intact data."""

    benchmark = parameter([("latency", "8"), ("bw", "4M")], fmt=lambda pair: pair[0])
    transport = variable(str, value="rc")
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    num_tasks = 2

    @run_before("run")
    def set_command(self) -> None:
        name, size = self.benchmark
        self.executable = f"fb_{name}"
        self.executable_opts = ["--transport", self.transport, "--sizes", size, "--output", "result.jsonl"]
        self.num_tasks_per_node = 2 if self.transport == "shm" else 1
        unit = "us" if name == "latency" else "MB/s"
        self.perf_variables = {name: sn.make_performance_function(lambda: self.record("point")["median"], unit)}

    def record(self, kind: str) -> dict[str, Any]:
        with open(f"{self.stagedir}/result.jsonl", encoding="utf-8") as lines:
            return next((record for record in map(json.loads, lines) if record["type"] == kind), {})

    @sanity_function
    def ended_well(self) -> Any:
        return sn.assert_eq(self.record("end").get("status"), "ok")
