"""For calls that a race may rightly refuse. A test of them proves nothing unless some succeed."""

import contextlib
import time

ENOUGH = 3
PATIENCE = 60  # seconds


def succeeds(call, refusals):
    with contextlib.suppress(*refusals):
        call()
        return True
    return False


def repeat_until_some_succeed(call, refusals, rounds):
    successes, deadline = sum(succeeds(call, refusals) for _ in range(rounds)), time.monotonic() + PATIENCE
    while successes < ENOUGH and time.monotonic() < deadline:
        successes += succeeds(call, refusals)
    assert successes >= ENOUGH, f"only {successes} calls succeeded"
