"""Times the twenty commonest functions in hql and in DuckDB, on one Parquet file.

Each query takes the sum or the greatest of a call's results, so that both engines
must compute every value and their answers can be compared. A figure is the least CPU time of several
runs. Reading the file is included; start-up is measured by itself and taken off.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import duckdb


class Case(NamedTuple):
    """One aggregate, in each engine's words. DuckDB's are left out where they are the same."""

    name: str
    hive: str
    duck: str = ""


CASES = [
    Case("substr", "max(substr(s, 3, 15))"),
    Case("concat", "max(concat(s, '-', word))", "max(s || '-' || word)"),
    Case("concat_ws", "max(concat_ws('-', s, word))"),
    Case("length", "sum(length(s))"),
    Case("upper", "max(upper(s))"),
    Case("trim", "max(trim(s))"),
    Case("instr", "sum(instr(s, 'customer'))"),
    Case("lpad", "max(lpad(word, 12, '0'))"),
    Case("replace", "max(replace(s, 'customer', 'client'))"),
    Case("split", "max(split(s, ' ')[2])", "max(string_split(s, ' ')[3])"),
    Case(
        "regexp_extract",
        r"max(regexp_extract(s, 'customer (\\d+)', 1))",
        r"max(regexp_extract(s, 'customer (\d+)', 1))",
    ),
    Case("regexp_replace", r"max(regexp_replace(s, '\\d+', '#'))", r"max(regexp_replace(s, '\d+', '#', 'g'))"),
    Case(
        "get_json_object",
        "max(get_json_object(doc, '$.user.name'))",
        "max(json_extract_string(doc, '$.user.name'))",
    ),
    Case("year", "sum(year(d))"),
    Case(
        "datediff",
        "sum(datediff(date_add(d, 7), date '2000-01-01'))",
        "sum(date_diff('day', date '2000-01-01', d + 7))",
    ),
    Case(
        "from_unixtime",
        "max(from_unixtime(n))",
        "max(strftime(make_timestamp(n * 1000000), '%Y-%m-%d %H:%M:%S'))",
    ),
    Case("unix_timestamp", "max(unix_timestamp(t))", "max(epoch(strptime(t, '%Y-%m-%d %H:%M:%S')))::bigint"),
    Case("round", "max(round(x, 1))"),
    Case("coalesce", "sum(coalesce(maybe, n))"),
    Case("md5", "max(md5(s))"),
]

COLUMNS = "n bigint, maybe bigint, x double, d date, t string, s string, word string, doc string"

# Few values repeat, so that neither engine can work on a dictionary instead of the rows.
ROWS = """
    select n, case when i % 3 > 0 then i end as maybe, n / 997 as x, date '1990-01-01' + (n % 15013)::int as d,
        strftime(make_timestamp(n * 1000000), '%Y-%m-%d %H:%M:%S') as t,
        ' Order ' || i || ' of customer ' || n % 1009 || ' ' as s, 'w' || i as word,
        '{"id": ' || i || ', "user": {"name": "u' || n % 1009 || '"}, "tags": [1, 2]}' as doc
    from (select i, i * 2654435761 % 2000000011 as n from range($rows) r(i))
"""


class Run(NamedTuple):
    seconds: float
    answer: str


def run_hql(binary: Path, warehouse: Path, sql: str) -> Run:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [str(binary), "--warehouse", str(warehouse), "-S", "-e", sql]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env={**os.environ, "TZ": "UTC"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout.rstrip("\n"))


def run_duckdb(connection: duckdb.DuckDBPyConnection, sql: str) -> Run:
    before = time.process_time()
    answer = connection.sql(sql).fetchall()[0][0]
    return Run(time.process_time() - before, str(answer))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hql", type=Path)
    parser.add_argument("names", nargs="*", help="the functions to time; all of them if none is named")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as connection:
        warehouse = Path(scratch)
        run_hql(args.hql, warehouse, f"create table data ({COLUMNS}) stored as parquet")
        file = str(warehouse / "data" / "rows.parquet")
        connection.sql(ROWS.replace("$rows", str(args.rows))).write_parquet(file)
        connection.read_parquet(file).create_view("data")
        start_up = min(run_hql(args.hql, warehouse, "select 1") for _ in range(args.runs)).seconds

        print(f"{args.rows:,} rows, DuckDB {duckdb.__version__}, CPU seconds\n")
        print("| Function | hql | DuckDB | DuckDB / hql |\n|---|---|---|---|")
        disagreements = 0
        for case in (case for case in CASES if not args.names or case.name in args.names):
            ours = min(run_hql(args.hql, warehouse, f"select {case.hive} from data") for _ in range(args.runs))
            theirs = min(run_duckdb(connection, f"select {case.duck or case.hive} from data") for _ in range(args.runs))
            seconds = ours.seconds - start_up
            print(
                f"| `{case.name}` | {seconds:.3f} | {theirs.seconds:.3f} | {theirs.seconds / seconds:.1f} |",
                flush=True,
            )
            if ours.answer != theirs.answer:
                print(f"{case.name}: hql gave {ours.answer!r}, DuckDB {theirs.answer!r}", file=sys.stderr)
                disagreements += 1
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
