"""Times the browser's pages of a table with many partitions, from the request to the last byte."""

import argparse
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from server import report, serve

RUNS = 9
SHOPS = 100


def make_table(hql: list[str], folder: Path, partitions: int) -> None:
    for number in range(partitions):
        partition = folder / f"day={20000 + number // SHOPS}" / f"shop={number % SHOPS}"
        partition.mkdir(parents=True)
        (partition / "000000_0").write_text(f"{number}\x01paid\n" * (1 + number % 7))
    create = "create table sales (id int, status string) partitioned by (day int, shop int); msck repair table sales"
    subprocess.run([*hql, "-S", "-e", create], check=True, capture_output=True)


def time_page(job: str, url: str, expected: str) -> None:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            page = response.read().decode()
        times.append((time.perf_counter() - start) * 1000)
        assert expected in page, f"{url} lacks {expected}"
    report(job, f"{statistics.median(times):.0f} ms; at worst {max(times):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hql")
    parser.add_argument("--partitions", type=int, default=100_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as warehouse:
        hql, total = [args.hql, "--warehouse", warehouse], f"{args.partitions:,}"
        make_table(hql, Path(warehouse, "sales"), args.partitions)
        print(f"| Page, with {total} partitions | Median of {RUNS} |\n|---|---|")
        with serve(hql) as server:
            table = f"http://127.0.0.1:{server.web_port}/tables/default/sales"
            time_page("The table, with its sample rows", table, "<td>paid</td>")
            time_page("Its partitions: the first page", f"{table}/partitions", f"1–100 of {total}")
            last = f"{table}/partitions?page={-(-args.partitions // 100)}"
            time_page("The last page", last, f"–{total} of {total}")
            time_page("Those with `shop=7` in their names", f"{table}/partitions?filter=shop%3D7", "/shop=70")
            time_page("The largest first, which lists every folder", f"{table}/partitions?order=size", f"of {total}")
            files = f"<dt>Files</dt><dd>{total}</dd>"
            time_page("The table's files and bytes, which arrive after its page", f"{table}?with=files", files)


if __name__ == "__main__":
    main()
