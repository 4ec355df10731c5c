"""The jobs of `width.py`. Their files are derived from TPC-H's when first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from workloads import Columns, Table, tpch_columns

AS_TEXT = "format csv, delim '|', header false, quote ''"


@dataclass
class Case:
    """Statements to time, in each engine's words. DuckDB has none where it cannot do the job."""

    tables: list[Table]
    hive: list[str]
    duck: list[str] = field(default_factory=list)
    set_up: str = ""


def query(table: Table, hive: str, duck: str = "") -> Case:
    return Case([table], [hive], [duck or hive])


def derived(folder: Path, fill: Callable[[Path], object]) -> Path:
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        unfinished.mkdir(parents=True, exist_ok=True)
        fill(unfinished)
        unfinished.rename(folder)
    return folder


def cases(root: Path, scale: float) -> dict[str, Callable[[], Case]]:
    lineitem = Table("lineitem", root / "text/lineitem", "text", tpch_columns("lineitem"))
    orders = Table("orders", root / "parquet/orders", "parquet", tpch_columns("orders"))
    of_orders = f"from '{orders.folder}/0.parquet'"
    by_status = "select o_orderstatus, sum(o_totalprice) from {} group by o_orderstatus"

    def copied(name: str, file: str, columns: Columns, rows: str) -> Table:
        form, options = ("parquet", "format parquet") if file.endswith("parquet") else ("text", AS_TEXT)
        folder = derived(root / name, lambda to: duckdb.sql(f"copy ({rows}) to '{to / file}' ({options})"))
        return Table(name, folder, form, columns)

    def split_orders(to: Path) -> None:
        with (root / "text/orders/0.csv").open("rb") as lines:
            for number in range(round(10_000 * scale)):
                (to / f"{number:06}.csv").write_bytes(b"".join(lines.readline() for _ in range(150)))

    def wide() -> Case:
        values = ", ".join(f"(i * {column + 7}) % 1000" for column in range(1000))
        rows = f"select {values} from range({round(100_000 * scale)}) r(i)"
        table = copied("wide", "0.csv", [(f"c{column}", "int") for column in range(1000)], rows)
        return query(table, "select " + ", ".join(f"sum({name})" for name, _ in table.columns) + " from wide")

    def nested() -> Case:
        columns = [("words", "array<string>"), ("sale", "struct<clerk:string,price:decimal(15,2)>")]
        rows = "select string_split(o_comment, ' ') words, {'clerk': o_clerk, 'price': o_totalprice} sale"
        table = copied("nested", "0.parquet", columns, f"{rows} {of_orders}")
        sql = "select sum({}(words)), max(words[{}]), sum(sale.price) from nested"
        return query(table, sql.format("size", 0), sql.format("len", 1))

    def json() -> Case:
        rows = "select to_json({'id': o_orderkey, 'sale': {'note': o_comment, 'clerk': o_clerk}})::text doc"
        table = copied("docs", "0.parquet", [("doc", "string")], f"{rows} {of_orders}")
        sql = "select count(distinct {}(doc, '$.sale.clerk')) from docs"
        return query(table, sql.format("get_json_object"), sql.format("json_extract_string"))

    def multi_insert() -> Case:
        keys = ("l_shipmode", "l_returnflag", "l_shipinstruct")
        hive = (f"insert into by_{key} select {key}, sum(l_quantity) group by {key}" for key in keys)
        duck = (f"create table by_{key} as select {key}, sum(l_quantity) from lineitem group by 1" for key in keys)
        set_up = "".join(f"create table by_{key} (k string, total decimal(25,2));" for key in keys)
        return Case([lineitem], ["from lineitem " + " ".join(hive)], list(duck), set_up)

    def load() -> Case:
        set_up = "create table lines (line string);"
        return Case([], [f"load data local inpath '{root}/text/*' into table lines"], set_up=set_up)

    def partitions(before: str, timed: str) -> Case:
        def make_folders(to: Path) -> None:
            for number in range(round(100_000 * scale)):
                (to / f"a={number // 1000}" / f"b={number % 1000}").mkdir(parents=True)

        folder = derived(root / "folders", make_folders)
        create = f"create external table many (n int) partitioned by (a int, b int) location '{folder}';"
        return Case([], [timed], set_up=create + before)

    def inserts() -> Case:
        script = ["create table log (n int, s varchar(9))"]
        script += [f"insert into log values ({n}, 'row')" for n in range(round(1000 * scale))]
        return Case([], script, script)

    repair = "msck repair table many"
    ranked = "rank() over (partition by o_custkey order by o_totalprice) place"
    running = "sum(o_totalprice) over (partition by o_custkey order by o_orderkey) total"
    words = "select word, count(*) n from {} group by word order by n desc, word limit 10"
    return {
        "`SELECT *` to a pipe": lambda: query(
            lineitem, "select * from lineitem", f"copy lineitem to '/dev/null' ({AS_TEXT}, use_tmp_file false)"
        ),
        "gzip input": lambda: query(
            copied("zipped", "0.csv.gz", orders.columns, of_orders), by_status.format("zipped")
        ),
        "Small files": lambda: query(
            Table("small", derived(root / "small", split_orders), "text", orders.columns), by_status.format("small")
        ),
        "1,000 columns": wide,
        "Nested columns": nested,
        "Windows": lambda: query(
            orders, f"select sum(place), max(total) from (select {ranked}, {running} from orders) t"
        ),
        "`COUNT(DISTINCT)`": lambda: query(
            orders, "select count(distinct o_custkey), count(distinct o_clerk) from orders"
        ),
        "`LATERAL VIEW explode`": lambda: query(
            orders,
            words.format("orders lateral view explode(split(o_comment, ' ')) t as word"),
            words.format("(select unnest(string_split(o_comment, ' ')) word from orders)"),
        ),
        "`get_json_object`": json,
        "Multi-insert": multi_insert,
        "`LOAD DATA`": load,
        "`MSCK REPAIR`": lambda: partitions("", repair),
        "`SHOW PARTITIONS`": lambda: partitions(repair, "show partitions many"),
        "`DROP TABLE`": lambda: partitions(repair, "drop table many"),
        "Small inserts": inserts,
    }
