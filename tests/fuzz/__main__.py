"""Runs each fuzzer in a process of its own, and names the seed of a case that fails, crashes or hangs."""

import argparse
import faulthandler
import gc
import multiprocessing
import secrets
import signal
import sys
import time
from random import Random

from resident import resident_mib

from ctensor._runtime.storage import allocated_bytes
from fuzz import FUZZERS

HANG_SECONDS = 300


def run(name, seed, seconds):
    faulthandler.enable()
    interrupted = []
    signal.signal(signal.SIGINT, lambda *_: interrupted.append(True))
    first, warm_mib, live = seed.value, None, allocated_bytes()
    while True:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        # Setting that alarm starts a thread, so it serves a second's worth of cases.
        pause = time.monotonic() + min(seconds, 1)
        FUZZERS[name](Random(seed.value))
        while time.monotonic() < pause:
            seed.value += 1
            FUZZERS[name](Random(seed.value))
        spent = time.process_time()
        if warm_mib is None and (spent >= seconds / 10 or interrupted):
            warm_mib = resident_mib()
        if spent >= seconds or interrupted:
            break
        seed.value += 1
    gc.collect()
    assert allocated_bytes() == live, f"{allocated_bytes() - live} bytes of tensors leaked"
    print(
        f"{name}: {seed.value - first + 1:,} cases in {spent:.0f} s of CPU; "
        f"{warm_mib:.0f} MiB resident after the first tenth, {resident_mib():.0f} MiB at the end",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(FUZZERS)}; all by default")
    parser.add_argument("--seconds", type=float, default=0, help="of CPU time for each; 0 runs one case")
    parser.add_argument("--seed", type=int, default=secrets.randbits(48), help="of the first case")
    options = parser.parse_args()
    if unknown := set(options.names) - set(FUZZERS):
        parser.error(f"there is no fuzzer {min(unknown)!r}; choose from {', '.join(FUZZERS)}")
    forks = multiprocessing.get_context("fork")
    seeds = {name: forks.RawValue("q", options.seed) for name in options.names or FUZZERS}
    runs = {
        name: forks.Process(target=run, args=(name, seed, options.seconds)) for name, seed in seeds.items()
    }
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # each fuzzer ends its case, and reports
    for process in runs.values():
        process.start()
    for name, process in runs.items():
        process.join()
        if process.exitcode:
            print(
                f'{name} failed. Again: make fuzz FUZZ_SECONDS=0 FUZZERS="{name} --seed {seeds[name].value}"'
            )
    return any(process.exitcode for process in runs.values())


if __name__ == "__main__":
    sys.exit(main())
