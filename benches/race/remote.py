"""Counts the requests that hql and Polars make of a real S3 server for the same answers, and times them.

The server is MinIO, from conda-forge, on loopback. A relay in front of it counts the requests, and holds each
back for as long as S3 takes to answer. Each engine is a new process with nothing cached, and lists the files itself.
"""

import argparse
import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import duckdb

from workloads import CACHE, Table, declare, generate, tpch_columns

KEYS = {"AWS_ACCESS_KEY_ID": "benchmark", "AWS_SECRET_ACCESS_KEY": "benchmark", "AWS_REGION": "us-east-1"}
Q6 = "select count(*) from {} where l_shipdate >= date '1994-01-01' and l_quantity < 24 and l_discount > 0.05"
QUERIES = {
    "Parquet, `count(*)`": "select count(*) from lineitem",
    "Parquet, 3 columns": Q6.format("lineitem"),
    "Parquet, a join": "select count(*) from lineitem join orders on l_orderkey = o_orderkey where o_custkey < 1000",
    "Text": Q6.format("lines"),
    "2,406 partitions": "select sum(o_custkey) from daily",
    "31 of those": "select sum(o_custkey) from daily where dt >= '1995-01-01' and dt <= '1995-01-31'",
    "1 of those": "select sum(o_custkey) from daily where dt = '1995-01-01'",
}
POLARS = """
import sys, time, polars as pl
from workloads import tpch_columns
query, start = sys.argv[1], time.perf_counter()
types = {"bigint": pl.Int64, "int": pl.Int32, "string": pl.String, "date": pl.Date, "decimal(15,2)": pl.Float64}
schema = {name: types[kind] for name, kind in tpch_columns("lineitem")}
scans = {
    "lineitem": lambda: pl.scan_parquet("s3://lake/lineitem/"),
    "orders": lambda: pl.scan_parquet("s3://lake/orders/"),
    "lines": lambda: pl.scan_csv("s3://lake/lines/*", separator="|", has_header=False, quote_char=None, schema=schema),
    "daily": lambda: pl.scan_parquet("s3://lake/daily/", hive_partitioning=True, hive_schema={"dt": pl.String}),
}
tables = {name: scan() for name, scan in scans.items() if name in query.split()}
print(pl.SQLContext(tables).execute(query).collect().item(), time.perf_counter() - start)
"""


class Relay:
    """Passes connections on to a port, and counts and delays their requests."""

    def __init__(self, server: int) -> None:
        self.server, self.requests, self.delay = server, 0, 0.0
        loop = asyncio.new_event_loop()
        listener = loop.run_until_complete(asyncio.start_server(self.serve, "127.0.0.1", 0))
        self.port: int = listener.sockets[0].getsockname()[1]
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def serve(self, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server, limit=1 << 20)
        passes = self.carry(from_client, to_server), self.carry(from_server, to_client)
        await asyncio.gather(*passes, return_exceptions=True)

    async def carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        try:
            while data := await source.read(1 << 20):
                if data.partition(b"\r\n")[0].endswith(b" HTTP/1.1"):
                    self.requests += 1
                    await asyncio.sleep(self.delay)
                sink.write(data)
                await sink.drain()
        finally:
            sink.close()


@contextmanager
def minio(folder: Path) -> Iterator[int]:
    """The port of a server with the bucket `lake`."""
    installed = CACHE / "minio"
    if not installed.exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", str(installed), "minio-server"]
        subprocess.run(create, check=True, stdout=sys.stderr)
    (folder / "lake").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"ROOT_USER": "benchmark", "ROOT_PASSWORD": "benchmark", "UPDATE": "off", "BROWSER": "off"}
    environment = {**os.environ, **{f"MINIO_{name}": value for name, value in settings.items()}}
    command = [str(installed / "bin" / "minio"), "server", "--address", f"127.0.0.1:{port}", str(folder)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            yield port
        finally:
            server.kill()


def tables(data: Path, scratch: Path) -> list[Table]:
    orders = tpch_columns("orders")
    by_day = f"select *, o_orderdate::text as dt from '{data}/parquet/orders/0.parquet' order by dt"
    duckdb.sql(f"copy ({by_day}) to '{scratch}/daily' (format parquet, partition_by dt)")
    return [
        Table("lineitem", data / "parquet" / "lineitem", "parquet", tpch_columns("lineitem")),
        Table("orders", data / "parquet" / "orders", "parquet", orders),
        Table("lines", data / "text" / "lineitem", "text", tpch_columns("lineitem")),
        Table("daily", scratch / "daily", "parquet", orders, [("dt", "string")]),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hql", type=Path)
    parser.add_argument("--delay", type=float, default=0.02, help="seconds for each request")
    parser.add_argument("--data", type=Path, default=CACHE / "tpch-1", help="where TPC-H is, or is generated")
    args = parser.parse_args()
    generate(args.data, 1)

    with tempfile.TemporaryDirectory() as scratch, minio(Path(scratch, "s3")) as port:
        relay = Relay(port)
        endpoint = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{relay.port}", "AWS_ALLOW_HTTP": "true"}
        environment = {**os.environ, **KEYS, **endpoint, "PYTHONPATH": str(Path(__file__).parent)}
        hql = [str(args.hql), "--warehouse", f"{scratch}/warehouse", "-S", "-e"]

        def run(command: list[str]) -> tuple[str, int, float]:
            relay.requests, start = 0, time.perf_counter()
            with tempfile.TemporaryDirectory() as cache:
                printed = subprocess.check_output(command, text=True, env={**environment, "POLARS_TEMP_DIR": cache})
            return printed.strip(), relay.requests, time.perf_counter() - start

        for table in tables(args.data, Path(scratch)):
            remote = declare(replace(table, folder=Path(table.name))).replace("location '", "location 's3://lake/")
            run([*hql, f"dfs -put {table.folder} s3://lake/{table.name}; {remote}"])
        relay.delay = args.delay

        print("| Query | hql's requests | Polars' | hql's seconds | Polars' |\n|---|---|---|---|---|")
        disagreements = 0
        for title, query in QUERIES.items():
            ours, our_requests, our_seconds = run([*hql, query])
            printed, their_requests, _ = run([sys.executable, "-B", "-c", POLARS, query])
            theirs, their_seconds = printed.split()
            print(f"| {title} | {our_requests} | {their_requests} | {our_seconds:.2f} | {float(their_seconds):.2f} |")
            if ours != theirs:
                print(f"{title}: hql gave {ours}, Polars {theirs}", file=sys.stderr)
                disagreements += 1
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
