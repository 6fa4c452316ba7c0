"""Times a JVM from its start to its first tensor, on the bundled runtime and with DJL on PyTorch."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.results import OWN, Result, write_results

ROUNDS = 21
PEER = "DJL"
WARM = "Java start to first tensor, on the bundled runtime"
FIRST = "Java start to first tensor, on the first run, which unpacks"
# DJL would otherwise report its use over the network.
OPTIONS = ["--enable-native-access=ALL-UNNAMED", "-Dai.djl.offline=true", "-DOPT_OUT_TRACKING=true"]


def first_tensor(classpath: str, library: str, cache: Path) -> float:
    variables = os.environ | {
        "CTENSOR_PYTHON": "",
        "VIRTUAL_ENV": "/nonexistent",
        "CTENSOR_CACHE_DIR": str(cache),
    }
    command = ["java", *OPTIONS, "-cp", classpath, "bench.FirstTensor", library]
    start = time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        element = process.stdout.readline()
        seconds = time.perf_counter() - start
        errors = process.communicate()[1]
    if element != b"3.0\n":
        sys.exit(f"{library} gave {element!r}:\n{errors.decode(errors='replace')}")
    return seconds


def measure(classpath: str, rounds: int) -> list[Result]:
    """The contestants take turns. One round is left out, in which DJL may unpack libtorch."""
    turns = []
    for _ in range(1 + rounds):
        with tempfile.TemporaryDirectory() as cache:
            turns.append([first_tensor(classpath, library, Path(cache)) for library in (OWN, OWN, PEER)])
    first, warm, peer = map(list, zip(*turns[1:], strict=True))
    return [Result("D", WARM, 5, {OWN: warm, PEER: peer}), Result("D", FIRST, 1.5, {OWN: first, PEER: peer})]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classpath", help="the jars of dist/maven, bench.FirstTensor and DJL")
    parser.add_argument("output", type=Path)
    parser.add_argument("--rows", default="", help="measure only if a row's name holds this text")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    if any(options.rows.lower() in name.lower() for name in (WARM, FIRST)):
        write_results(measure(options.classpath, options.rounds), options.output)


if __name__ == "__main__":
    main()
