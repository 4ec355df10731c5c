"""Time a suite on a cluster of one worker and of two, and in one process on the same cores.

Each worker is pinned to a core of its own. The scheduler and the session share the cores of the workers.
A job is timed as a whole session, start-up included, over a warm page cache; the best of --runs counts.
Each answer must be the one that a single process gives.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from race import jobs_of, same
from workloads import Job, declare


def pinned(cores: list[int], command: list[str]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]


@contextmanager
def node(command: list[str], words: str) -> Iterator[str]:
    """Run a scheduler or a worker, and give what follows `words` in its first line."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if words not in line:
                raise RuntimeError(line)
            yield line.partition(words)[2].strip()
        finally:
            process.terminate()


def start_cluster(hql: str, cores: list[int], nodes: ExitStack) -> str:
    scheduler = pinned(cores, [hql, "cluster", "scheduler", "--port", "0"])
    address = nodes.enter_context(node(scheduler, "Scheduler: "))
    for core in cores:
        nodes.enter_context(node(pinned([core], [hql, "cluster", "worker", "--scheduler", address]), "joined"))
    return address


def measure(job: Job, sessions: dict[str, list[str]], runs: int) -> dict[str, float]:
    """The sessions take turns, so that a busy moment of the machine slows them alike."""
    seconds: dict[str, float] = {}
    answers = []
    for _ in range(runs):
        for name, command in sessions.items():
            start = time.perf_counter()
            out = subprocess.run([*command, job.sql], stdout=subprocess.PIPE, text=True, check=True).stdout
            seconds[name] = min(time.perf_counter() - start, seconds.get(name, float("inf")))
            answers.append([line.split("\t") for line in out.splitlines()])
            if not same(answers[0], answers[-1]):
                sys.exit(f"{job.name}: {name} gives another answer")
    return seconds


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    cli.add_argument("hql", help="the release binary")
    cli.add_argument("--suite", default="text", choices=["text", "parquet", "scan", "partitions", "tpcds"])
    cli.add_argument("--match", default="", help="only jobs whose name matches this regular expression")
    cli.add_argument("--scale", type=float, default=10, help="TPC-H scale factor; 10 is 11 GB of text")
    cli.add_argument("--runs", type=int, default=4)
    cli.add_argument("--at-least", type=float, default=0, metavar="RATIO", help="exit 1 if two workers gain less")
    args = cli.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("This benchmark needs two cores.")

    with tempfile.TemporaryDirectory() as scratch, ExitStack() as nodes:
        jobs = [job for job in jobs_of(args.suite, args.scale, Path(scratch)) if re.search(args.match, job.name)]
        hql = [args.hql, "--warehouse", scratch, "-S"]
        tables = {table.name: table for job in jobs for table in job.tables}
        subprocess.run([*hql, "--cluster=", "-e", "".join(map(declare, tables.values()))], check=True)
        sessions = {
            name: pinned(own, [*hql, f"--cluster={start_cluster(args.hql, own, nodes) if on_cluster else ''}", "-e"])
            for name, own, on_cluster in [
                ("1 core", cores[:1], False),
                ("2 cores", cores, False),
                ("1 worker", cores[:1], True),
                ("2 workers", cores, True),
            ]
        }
        print(f"{args.suite:12}" + "".join(f"{name:>12}" for name in sessions))
        results = []
        for job in [*jobs, Job("select 1", "select 1", [])]:
            results.append(measure(job, sessions, args.runs))
            print(f"{job.name:12}" + "".join(f"{seconds:11.3f}s" for seconds in results[-1].values()), flush=True)

    def ratio(slower: str, faster: str) -> float:
        return statistics.geometric_mean(result[slower] / result[faster] for result in results[:-1])

    print(f"\ngeometric means: two workers are {ratio('1 worker', '2 workers'):.2f}x as fast as one")
    print(f"in one process, two cores are {ratio('1 core', '2 cores'):.2f}x as fast as one")
    print(f"one worker takes {ratio('1 worker', '1 core'):.2f}x the time of one process on its core")
    print(f"two workers take {ratio('2 workers', '2 cores'):.2f}x the time of one process on their cores")
    sys.exit(ratio("1 worker", "2 workers") < args.at_least)


if __name__ == "__main__":
    main()
