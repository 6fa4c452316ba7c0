"""Turns a Parquet log of events into each user's last items, their weights, and one pooled embedding.

The log has a row for each event, in any order: a user, the number of an item, and a timestamp.
An item's weight halves with each half-life of its age, and a user's weights add up to 1. Needs pyarrow.
"""

import argparse
import math
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import ctensor as ct
from ctensor.nn import functional as F

TICKS_IN_A_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}


def histories(log: pa.Table, embeddings: ct.Tensor, count: int, half_life_days: float) -> pa.Table:
    # Users may be named by text, so Arrow numbers them.
    users = pc.unique(log["user"])
    items, times = ct.as_tensor(log["item"]), ct.as_tensor(log["time"].cast(pa.int64()))
    numbers, events = ct.group_by(pc.index_in(log["user"], users), ct.arange(len(log)))

    recent = events.gather(1, times[events].argsort())[:, -count:]
    recent_items, recent_times = items[recent], times[recent]
    days = (recent_times - recent_times.last(keepdim=True)).double() / TICKS_IN_A_DAY[log["time"].type.unit]
    weights = (days * math.log(2) / half_life_days).softmax().float()
    pooled = F.embedding_bag(recent_items, embeddings, mode="sum", per_sample_weights=weights)

    columns = {"items": recent_items, "weights": weights, "embedding": pooled}
    return pa.table(
        {"user": users.take(pa.array(numbers)), **{name: pa.array(each) for name, each in columns.items()}}
    )


def read_log(path: str, names: dict[str, str]) -> pa.Table:
    """The three columns, which `names` maps to those of the file."""
    table = pq.read_table(path, columns=list(dict.fromkeys(names.values())))
    for name in names.values():
        if table[name].null_count:
            row = pc.index(table[name].is_null(), True)
            raise ValueError(f"row {row} has no {name}")
    log = {role: table[name] for role, name in names.items()}
    if not pa.types.is_timestamp(log["time"].type):
        raise ValueError(f"{names['time']} must hold timestamps, not {log['time'].type}")
    for role, column in log.items():
        log[role] = column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
    return pa.table(log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", help="a Parquet file, or a folder of them")
    parser.add_argument("embeddings", help="a .npy file with a row for each item")
    parser.add_argument("output", help="the Parquet file to write")
    parser.add_argument("--last", type=int, default=50, help="how many items to keep for each user")
    parser.add_argument("--half-life", type=float, default=7, help="in days")
    for role in "user", "item", "time":
        parser.add_argument(f"--{role}", default=role, help=f"the name of the {role} column")
    options = parser.parse_args()
    if options.last < 1 or not options.half_life > 0:
        parser.error("--last and --half-life must be positive")
    try:
        log = read_log(options.log, {"user": options.user, "item": options.item, "time": options.time})
        result = histories(log, ct.as_tensor(ct.load(options.embeddings)), options.last, options.half_life)
        pq.write_table(result, options.output)
    except (OSError, IndexError, TypeError, ValueError) as error:
        sys.exit(f"cannot use {options.log} with {options.embeddings}: {error}")
    print(f"{len(log):,} events of {len(result):,} users")


if __name__ == "__main__":
    main()
