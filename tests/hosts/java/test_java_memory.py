"""A Java program stays within its memory, and one that closes its tensors causes no collection."""

import pytest

pytestmark = pytest.mark.once

# The optimising compiler's own memory would hide a small leak.
FIXED_HEAP = ("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")


def footprint(jdk, work, *options):
    """By how many MiB the process grew, and all that it printed before."""
    status, output = jdk.run(*FIXED_HEAP, *options, "Footprint", work)
    assert status == 0, output
    return float(output.splitlines()[-1]), output


@pytest.mark.parametrize(
    ("work", "most_mebibytes"),
    [
        ("never-closed", 256),
        ("batches", 256),
        ("dead-threads", 3),
        ("loaded", 256),
        ("wrapped", 256),
        ("small-views", 256),
        ("after-a-large-one", 256),
        ("many-threads", 1200),
    ],
)
def test_memory_stays_bounded(jdk, work, most_mebibytes):
    assert footprint(jdk, work)[0] < most_mebibytes + jdk.machine.drift


def test_a_loop_in_one_long_scope_meets_the_limit(jdk):
    assert footprint(jdk, "one-scope", f"-Dctensor.maxUnscopedBytes={200 << 20}")[0] < 300


def test_scopes_and_borrows_cause_no_collection(jdk):
    grown, log = footprint(jdk, "scoped", "-Xlog:gc")
    assert grown < 700
    assert "System.gc()" not in log
    assert "System.gc()" in footprint(jdk, "buffers", "-Xlog:gc")[1]


def test_without_collections_memory_meets_a_limit_and_an_error(jdk):
    grown, output = footprint(jdk, "buffers", "-XX:+DisableExplicitGC")
    assert 1000 < grown < 1200
    assert "System.gc() is disabled" in output
    assert "borrow()" in output


def test_a_short_soak(jdk):
    status, output = jdk.run(*FIXED_HEAP[:3], "Soak", "4")
    assert status == 0, output
