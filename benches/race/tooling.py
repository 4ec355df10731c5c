"""Times `hql test`, `hql check` and a lookup by an index. A run is a whole process; the best of --runs counts."""

import argparse
import tempfile
from pathlib import Path

from process import spawn

TIMEOUT = 900

TEST = """SOURCE ${dir}/schema.hql;
INSERT INTO orders PARTITION (day = '2024-03-01') VALUES (1, 'DE', %(n)d), (2, 'DE', 1), (3, 'FR', 2);
SET hivevar:day=2024-03-01;
SOURCE ${dir}/job.hql;
SELECT total FROM revenue WHERE country = 'DE';
--> %(total)d.00
"""
SCHEMA = """CREATE TABLE orders (id int, country string, price decimal(8,2)) PARTITIONED BY (day date);
CREATE TABLE revenue (country string, total decimal(18,2)) PARTITIONED BY (day date) STORED AS PARQUET;
"""
JOB = """INSERT OVERWRITE TABLE revenue PARTITION (day = '${day}')
SELECT country, sum(price) FROM orders WHERE day = '${day}' GROUP BY country;
"""
# Five statements, which a script repeats with other names.
STAGE = """CREATE TABLE events_{n} (id bigint, customer int, kind string, amount decimal(10,2))
PARTITIONED BY (day date);
CREATE TABLE customers_{n} AS
SELECT customer, max(kind) AS kind FROM events_{n} WHERE day > '2024-01-01' GROUP BY customer;
ALTER TABLE customers_{n} ADD COLUMNS (country string);
INSERT OVERWRITE TABLE events_{n} PARTITION (day = '2024-03-02')
SELECT e.id, c.customer, upper(c.kind), e.amount FROM events_{n} e JOIN customers_{n} c ON c.customer = e.customer
WHERE e.day = '2024-03-01' AND c.country IN ('DE', 'FR');
SELECT kind, rank() OVER (ORDER BY sum(amount) DESC) FROM events_{n} GROUP BY kind;
"""

# Rows of 127 bytes. Multiplying by a large odd number, modulo a prime, gives each a key of its own, in no order.
ROWS = 11_000_000
PRIME = 2_147_483_647
FILL = """SET hql.write.file.size=1000g; SET hql.threads=1;
CREATE TABLE t AS SELECT key, md5(string(key)) AS session, n, repeat('x', 75) AS rest FROM (
  SELECT a * 1000L + b AS n, (a * 1000L + b) * 1103515245 % {prime} AS key
  FROM (SELECT posexplode(split(space({thousands} - 1), ' ')) AS (a, x)) high
  LATERAL VIEW posexplode(split(space(999), ' ')) low AS b, y
) numbered"""


def best(command: list[str], runs: int) -> float:
    return min(spawn(command, TIMEOUT)[0] for _ in range(runs))


def time_tests(hql: list[str], folder: Path, scale: float, runs: int) -> None:
    (folder / "schema.hql").write_text(SCHEMA)
    (folder / "job.hql").write_text(JOB)
    count = round(200 * scale)
    for n in range(count):
        (folder / f"{n}.test.hql").write_text(TEST % {"n": n, "total": n + 1})
    print(f"hql test of {count} scripts: {best([*hql, 'test', str(folder)], runs):.2f} s")


def time_check(hql: list[str], folder: Path, scale: float, runs: int) -> None:
    script, stages = folder / "long.hql", round(200 * scale)
    script.write_text("".join(STAGE.format(n=n) for n in range(stages)))
    print(f"hql check of {5 * stages} statements: {best([*hql, 'check', '--json', str(script)], runs):.2f} s")


def time_index(hql: list[str], folder: Path, scale: float, runs: int) -> None:
    spawn([*hql, "-e", FILL.format(prime=PRIME, thousands=round(ROWS * scale / 1000))], TIMEOUT)
    size = sum(file.stat().st_size for file in (folder / "t").iterdir())
    print(f"text of {size / 1e9:.2f} GB")
    for column in ("key", "session"):
        built = best([*hql, "-e", f"CREATE INDEX by_{column} ON TABLE t ({column}) AS 'COMPACT'"], 1)
        taken = sum(file.stat().st_size for file in (folder / ".hql/indexes").glob("*/*/*"))
        key = 654_321 * 1103515245 % PRIME
        query = f"SELECT n FROM t WHERE {column} = {key if column == 'key' else f'md5(string({key}))'}"
        scan = best([*hql, "--hiveconf", "hive.optimize.index.filter=false", "-e", query], runs)
        lookup = best([*hql, "-e", query], runs)
        # Linux adds all that a child has read to its parent's count: here the text, the index and the catalog.
        counted = spawn(["bash", "-c", '"$@"; grep rchar /proc/$$/io; :', "-", *hql, "-e", query], TIMEOUT)[2].split()
        assert counted[:-2] == [b"654321"], counted
        print(
            f"{column}: scan {scan:.3f} s, lookup {lookup:.3f} s ({scan / lookup:.1f}x), "
            f"reads {int(counted[-1]) / size:.2%}; built in {built:.2f} s, takes {taken / size:.1%}"
        )
        spawn([*hql, "-e", f"DROP INDEX by_{column} ON t"], TIMEOUT)


def main() -> None:
    jobs = {"test": time_tests, "check": time_check, "index": time_index}
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("hql", help="the release binary")
    cli.add_argument("--only", choices=jobs)
    cli.add_argument("--scale", type=float, default=1, help="multiplies the size of every job")
    cli.add_argument("--runs", type=int, default=3)
    args = cli.parse_args()
    for name, job in jobs.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                job([args.hql, "-S", "--warehouse", folder], Path(folder), args.scale, args.runs)


if __name__ == "__main__":
    main()
