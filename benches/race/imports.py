"""Times `hql import` beside DuckDB's `read_csv` into Parquet, on TPC-H's lineitem as DuckDB writes it.

Neither is told anything about the file. hql is timed as a whole process, with its files synced; DuckDB inside its
process, with no sync. The best of --runs counts, and the two tables must agree.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from process import spawn
from workloads import CACHE, generate

TIMEOUT = 900
CHECK = "select count(*), sum(l_orderkey), max(l_shipdate), max(trim(l_comment)) from lineitem"
# How DuckDB writes the file, how it reads it, and whether a last row has a fraction where all others have integers.
FILES = {
    "CSV": ("format csv", "read_csv('{}')", False),
    "CSV, all quoted": ("format csv, force_quote *", "read_csv('{}')", False),
    "CSV, last row wider": ("format csv", "read_csv('{}', sample_size=-1)", True),
    "JSON": ("format json", "read_json('{}')", False),
}


def write_file(file: Path, source: Path, rows: int, options: str, widens: bool) -> None:
    repeated = f"from read_parquet({[str(source)] * (rows // 6_000_000 + 1)}) limit {rows}"
    duckdb.sql(f"copy ({repeated}) to '{file}' ({options})")
    if widens:
        with file.open("a") as out:
            out.write("1,1.5,1,1,1,1,0,0,N,O,1996-01-01,1996-01-01,1996-01-01,NONE,AIR,last\n")


def run_hql(hql: str, file: Path) -> tuple[float, int, str]:
    with tempfile.TemporaryDirectory() as warehouse:
        command = [hql, "-S", "--warehouse", warehouse]
        seconds, peak, _ = spawn([*command, "import", str(file), "--table", "lineitem"], TIMEOUT)
        return seconds, peak, spawn([*command, "-e", CHECK], TIMEOUT)[2].decode().rstrip("\n")


def run_duckdb(reader: str) -> tuple[float, str]:
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as db:
        db.sql("set enable_progress_bar = false")
        start = time.perf_counter()
        db.sql(f"copy (from {reader}) to '{scratch}/out.parquet'")
        seconds = time.perf_counter() - start
        db.sql(f"create view lineitem as from '{scratch}/out.parquet'")
        return seconds, "\t".join(map(str, db.sql(CHECK).fetchall()[0]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hql")
    parser.add_argument("--rows", type=int, default=8_000_000, help="8 million are 1 GB of CSV; JSON has a third")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--file", choices=FILES, action="append", help="only this kind of file")
    args = parser.parse_args()
    generate(CACHE / "tpch-1", 1)

    print(f"{args.rows:,} rows, DuckDB {duckdb.__version__}, seconds\n")
    print("| File | Size | hql | hql's peak memory | DuckDB | Ratio |\n|---|---|---|---|---|---|")
    disagreements = 0
    for name in args.file or FILES:
        options, reader, widens = FILES[name]
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "lineitem")
            rows = args.rows // 3 if name == "JSON" else args.rows
            write_file(file, CACHE / "tpch-1/parquet/lineitem/0.parquet", rows, options, widens)
            ours, peak, answer = min(run_hql(args.hql, file) for _ in range(args.runs))
            theirs, expected = min(run_duckdb(reader.format(file)) for _ in range(args.runs))
            size = f"{file.stat().st_size / 1e9:.2f} GB"
            print(f"| {name} | {size} | {ours:.2f} | {peak} MB | {theirs:.2f} | {theirs / ours:.1f}x |", flush=True)
            if answer != expected:
                print(f"{name}: hql gave {answer!r}, DuckDB {expected!r}", file=sys.stderr)
                disagreements += 1
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
