"""Times scans of CSV and of JSON lines in hql and in DuckDB, on TPC-H's lineitem as DuckDB writes it, and
scans of ORC in hql and in PyArrow, which writes that file.

Both are told the columns' types. OpenCSVSerde gives only strings, so hql reads CSV through a view that casts them.
A figure is the least CPU time of several runs; hql's includes its start-up.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import compute, orc, parquet

from functions import Run, run_duckdb, run_hql
from workloads import CACHE, generate, tpch_columns

COLUMNS = tpch_columns("lineitem")
CSV = "row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
READ_CSV = "read_csv('{}', header=false, auto_detect=false, columns={})"
# How DuckDB writes the file, how hql declares it, and how DuckDB reads it.
FILES = {
    "CSV": ("format csv, header false", CSV, READ_CSV),
    "CSV, all quoted": ("format csv, header false, force_quote *", CSV, READ_CSV),
    "JSON": ("format json", "stored as jsonfile", "read_json('{}', format='newline_delimited', columns={})"),
}
QUERIES = {
    "count": "select count(*) from lineitem",
    "TPC-H query 6": "select sum(l_extendedprice * l_discount) from lineitem where l_shipdate >= date '1994-01-01' "
    "and l_shipdate < date '1995-01-01' and l_discount between 0.05 and 0.07 and l_quantity < 24",
    "all 16 columns": "select concat(" + ", ".join(f"max({name})" for name, _ in COLUMNS) + ") from lineitem",
}

ORC_COLUMNS = {"3 columns": ["l_quantity", "l_shipdate", "l_partkey"], "all 16 columns": [name for name, _ in COLUMNS]}


def run_pyarrow(file: Path, columns: list[str]) -> Run:
    """Only the reading is timed."""
    before = time.process_time()
    table = orc.read_table(file, columns=columns)
    return Run(time.process_time() - before, "".join(str(compute.max(table[name]).as_py()) for name in columns))


def report(file: str, title: str, ours: Run, theirs: Run) -> bool:
    """Prints a row, and tells whether the answers differ."""
    ratio = theirs.seconds / ours.seconds
    print(f"| {file} | {title} | {ours.seconds:.2f} | {theirs.seconds:.2f} | {ratio:.1f} |", flush=True)
    if ours.answer != theirs.answer:
        print(f"{file}, {title}: hql gave {ours.answer!r}, its peer {theirs.answer!r}", file=sys.stderr)
    return ours.answer != theirs.answer


def race_orc(args: argparse.Namespace) -> int:
    rows, disagreements = parquet.read_table(args.data / "parquet" / "lineitem").slice(0, args.rows), 0
    for codec in ("zlib", "zstd"):
        with tempfile.TemporaryDirectory() as scratch:
            warehouse, file = Path(scratch), Path(scratch, "lineitem", "rows")
            listed = ", ".join(f"{column} {kind}" for column, kind in COLUMNS)
            run_hql(args.hql, warehouse, f"create table lineitem ({listed}) stored as orc")
            orc.write_table(rows, file, compression=codec, dictionary_key_size_threshold=0.8)
            for title, columns in ORC_COLUMNS.items():
                query = "select concat(" + ", ".join(f"max({name})" for name in columns) + ") from lineitem"
                ours = min(run_hql(args.hql, warehouse, query) for _ in range(args.runs))
                theirs = min(run_pyarrow(file, columns) for _ in range(args.runs))
                disagreements += report(f"ORC, {codec}", title, ours, theirs)
    return disagreements


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hql", type=Path)
    parser.add_argument("--rows", type=int, default=6_000_000, help="at most 6 million")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--data", type=Path, default=CACHE / "tpch-1", help="where TPC-H is, or is generated")
    args = parser.parse_args()
    generate(args.data, 1)

    print(f"{args.rows:,} rows, DuckDB {duckdb.__version__}, PyArrow {pa.__version__}, CPU seconds\n")
    print("| File | Query | hql | Peer | Peer / hql |\n|---|---|---|---|---|")
    disagreements = 0
    for name, (written, declared, reader) in FILES.items():
        with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as connection:
            warehouse, file = Path(scratch), Path(scratch, "stored", "rows")
            listed = ", ".join(f"{column} {'string' if declared == CSV else kind}" for column, kind in COLUMNS)
            casts = ", ".join(f"cast({column} as {kind}) as {column}" for column, kind in COLUMNS)
            run_hql(args.hql, warehouse, f"create table stored ({listed}) {declared}")
            run_hql(args.hql, warehouse, f"create view lineitem as select {casts} from stored")
            rows = f"from '{args.data}/parquet/lineitem/0.parquet' limit {args.rows}"
            connection.sql(f"copy ({rows}) to '{file}' ({written})")
            connection.sql(f"create view lineitem as from {reader.format(file, dict(COLUMNS))}")
            for title, query in QUERIES.items():
                ours = min(run_hql(args.hql, warehouse, query) for _ in range(args.runs))
                theirs = min(run_duckdb(connection, query) for _ in range(args.runs))
                disagreements += report(name, title, ours, theirs)
    return 1 if disagreements + race_orc(args) else 0


if __name__ == "__main__":
    sys.exit(main())
