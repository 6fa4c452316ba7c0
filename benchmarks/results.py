"""Measured rows, and the JSON files in which every benchmark program hands them to the report.

A file holds a list of rows. `seconds` has the time of one call in each round, for "ctensor", for each
peer and, if the program measured it, for a "memcpy" of the same bytes:

    [{"table": "C", "name": "Java float[64][8] to a tensor", "target": 3,
      "seconds": {"ctensor": [4.1e-7, 4.0e-7], "DJL": [9.2e-6, 9.0e-6], "memcpy": [3.0e-8, 3.1e-8]}}]
"""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

OWN = "ctensor"
LIMIT = "memcpy"


@dataclass(frozen=True)
class Result:
    table: str
    name: str
    target: float | None  # the least ratio that passes; None for a row that only informs
    seconds: dict[str, list[float]]
    note: str = ""

    def median(self, contestant: str) -> float:
        return statistics.median(self.seconds[contestant])

    def spread(self, contestant: str) -> float:
        """The median distance of a round from the median, as a share of it."""
        median = self.median(contestant)
        return statistics.median(abs(time - median) for time in self.seconds[contestant]) / median

    @property
    def peers(self) -> list[str]:
        """The peers' names, fastest first."""
        return sorted((name for name in self.seconds if name not in (OWN, LIMIT)), key=self.median)

    @property
    def ratio(self) -> float:
        """Taken round by round, so that a change in the machine's speed meets both sides alike."""
        rounds = zip(self.seconds[self.peers[0]], self.seconds[OWN], strict=False)
        return statistics.median(peer / own for peer, own in rounds)

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target


def write_results(results: list[Result], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([asdict(result) for result in results], indent=1), encoding="utf-8")


def read_results(path: Path) -> list[Result]:
    return [Result(**row) for row in json.loads(path.read_text(encoding="utf-8"))]
