"""Prints the results in a folder as Markdown tables, and draws them into chart.svg there."""

import argparse
import sys
from itertools import groupby
from pathlib import Path

from benchmarks.chart import draw
from benchmarks.results import LIMIT, OWN, Result, read_results

TITLES = {
    "A": "Into a batch, from Python",
    "B": "Kernels",
    "C": "Inside a host",
    "D": "Inside a server",
    "E": "From a data set to a model",
    "F": "Ragged operations",
    "G": "Records and training data",
    "H": "Small calls and lazy sources",
}
COLUMNS = ["Work", "ctensor", "Peers", "memcpy", "Ratio", "Target", "Note"]


def duration(seconds: float) -> str:
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def timing(result: Result, contestant: str) -> str:
    return f"{duration(result.median(contestant))} ±{result.spread(contestant):.0%}"


def cells(result: Result) -> list[str]:
    target = "" if result.target is None else f"{result.target:g} {'MISSED' if result.missed else 'met'}"
    return [
        result.name,
        timing(result, OWN),
        ", ".join(f"{peer} {timing(result, peer)}" for peer in result.peers),
        duration(result.median(LIMIT)) if LIMIT in result.seconds else "",
        f"{result.ratio:.2f}",
        target,
        result.note,
    ]


def describe(result: Result) -> str:
    """One result on one line."""
    name, *others = cells(result)
    return f"{name}: " + "; ".join(
        f"{key} {cell}" for key, cell in zip(COLUMNS[1:], others, strict=True) if cell
    )


def markdown(results: list[Result]) -> str:
    lines = [COLUMNS, ["---"] * len(COLUMNS), *map(cells, results)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    results = [result for path in sorted(folder.glob("*.json")) for result in read_results(path)]
    if not results:
        sys.exit(f"There are no results in {folder}: no row matched")
    results.sort(key=lambda result: result.table)
    for table, rows in groupby(results, key=lambda result: result.table):
        title = f"{table}. {TITLES[table]}" if table in TITLES else table
        print(f"\n## {title}\n\n{markdown(list(rows))}")

    judged = [result for result in results if result.target is not None]
    charted = [result for result in judged if result.table in TITLES]
    (folder / "chart.svg").write_text(draw(charted, TITLES), encoding="utf-8")
    print(
        "\nA ratio is the fastest peer's time over ctensor's, in the median round; ± is the median deviation."
    )
    print(f"{sum(not result.missed for result in judged)} of {len(judged)} targets met.", end=" ")
    print(f"The rounds and the chart are in {folder}.")


if __name__ == "__main__":
    main()
