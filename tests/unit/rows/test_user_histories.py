"""examples/user_histories.py, run as a user would, against the same steps in Polars."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from neighbours import polars

pl = polars()
EXAMPLE = Path(__file__).parents[3] / "examples/user_histories.py"
TABLE = np.random.default_rng(0).standard_normal((300, 8), np.float32)

pytestmark = pytest.mark.once


def run(log, folder, *options):
    log.write_parquet(folder / "my log.parquet", row_group_size=3000)
    np.save(folder / "items.npy", TABLE)
    command = [sys.executable, EXAMPLE, "my log.parquet", "items.npy", "users.parquet", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def events(count):
    random = np.random.default_rng(1)
    hours = random.integers(24 * 90, size=count)  # with ties, which keep the order of the log
    times = np.datetime64("2026-01-01", "ns") + hours.astype("timedelta64[h]")
    return pl.DataFrame(
        {"user": random.zipf(1.5, count) % 500, "item": random.integers(300, size=count), "time": times}
    )


@pytest.mark.parametrize("user_type", [pl.Int64, pl.Categorical])
def test_it_agrees_with_polars(user_type, tmp_path):
    log = events(10_000).with_columns(pl.col("user").cast(pl.String).cast(user_type))
    process = run(log, tmp_path)
    assert process.returncode == 0, process.stderr
    recent = log.sort("time", maintain_order=True).group_by("user", maintain_order=True).tail(50)
    decay = 0.5 ** ((pl.col("time").max() - pl.col("time")).dt.total_hours() / (24 * 7))
    expected = recent.group_by("user").agg("item", weights=decay / decay.sum())
    expected = {user: rest for user, *rest in expected.iter_rows()}
    result = pl.read_parquet(tmp_path / "users.parquet")
    assert len(result) == len(expected) and result["items"].list.len().max() == 50
    for user, items, weights, embedding in result.iter_rows():
        assert items == expected[user][0]
        np.testing.assert_allclose(weights, expected[user][1], rtol=1e-6)
        np.testing.assert_allclose(embedding, np.array(expected[user][1]) @ TABLE[items], atol=1e-5)


@pytest.mark.parametrize(
    "change, cause",
    [
        (pl.col("item").replace(7, None), "has no item"),
        (pl.col("item") + 1, "id 300, but the table has 300 rows"),
        (pl.col("time").cast(pl.Int64), "time must hold timestamps"),
    ],
    ids=["null", "unknown item", "no timestamps"],
)
def test_it_names_what_is_wrong_with_a_log(change, cause, tmp_path):
    process = run(events(5000).with_columns(change), tmp_path, "--last", "5000")
    assert process.returncode == 1 and cause in process.stderr and "Traceback" not in process.stderr
