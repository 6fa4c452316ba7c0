"""Prints the results of a sweep, for each table with the worst gaps first."""

import argparse
import statistics
import sys
from itertools import groupby
from pathlib import Path

from benchmarks.report import duration
from benchmarks.results import OWN, Result, read_results


def line(result: Result) -> str:
    own = f"{result.name}: {duration(result.median(OWN))}"
    if not result.peers:
        return f"        {own}"
    peer = f"{result.peers[0]} {duration(result.median(result.peers[0]))}"
    return f"{result.ratio:6.2f}  {own}, {peer}" + (f"; MISSES {result.target:g}" if result.missed else "")


def summary(compared: list[Result]) -> str:
    mean = statistics.geometric_mean(result.ratio for result in compared)
    judged = [result.missed for result in compared if result.target is not None]
    misses = f" {sum(judged)} of {len(judged)} are under their target." if judged else ""
    return f"The geometric mean of {len(compared)} cells is {mean:.2f}.{misses}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worst", type=int, default=15, help="cells to show, if fewer miss their target")
    options = parser.parse_args()

    results = [result for path in sorted(options.folder.glob("*.json")) for result in read_results(path)]
    if not results:
        sys.exit(f"There are no results in {options.folder}: no call matched")
    for table, group in groupby(sorted(results, key=lambda each: each.table), lambda each: each.table):
        cells = list(group)
        compared = sorted(
            (each for each in cells if each.peers), key=lambda each: each.ratio / (each.target or 1)
        )
        alone = sorted((each for each in cells if not each.peers), key=lambda each: -each.median(OWN))
        shown = max(options.worst, sum(each.missed for each in compared))
        print(f"\n## {table}\n", *map(line, compared[:shown]), sep="\n")
        if compared:
            print(summary(compared))
        if alone:
            print(f"\nThe slowest of the {len(alone)} that have no peer:")
            print(*map(line, alone[: options.worst]), sep="\n")
    print(f"\nA ratio is the fastest peer's time over ctensor's. All cells are in {options.folder}.")


if __name__ == "__main__":
    main()
