"""For the given seconds, eight threads create, index, share and drop tensors under forced collections."""

import faulthandler
import gc
import statistics
import sys
import threading
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from random import Random

import numpy as np
from resident import resident_mib

import ctensor as ct
from ctensor._runtime.storage import allocated_bytes

THREADS = 8
SAMPLES = 40
MOST_GROWTH_MIB = 32
shared = [None] * 16


def pack(random):
    rows = [[row] * random.randrange(40) for row in range(random.randint(1, 100))]
    assert [row.tolist() for row in ct.batch(rows, side=random.choice(["left", "right"])).unpad()] == rows


def index(random):
    size = random.randint(2, 500)
    grid = ct.arange(size * size).view(size, size)
    rows = random.choices(range(size), k=50)
    assert grid.T.contiguous()[0, rows].tolist() == [row * size for row in rows]
    grid[rows] = -1
    assert grid[grid < 0].numel() == len(set(rows)) * size


def hand_over(random):
    size = random.randint(1, 100_000)
    array = random.choice([np.from_dlpack, np.asarray])(ct.full([size], size))
    assert random.choice([ct.from_dlpack, ct.from_numpy])(array[::2])[-1].item() == size


def drop_in_a_cycle(random):
    cycle = [ct.ones(random.randint(1, 10_000))[1:]]
    cycle.append(cycle)


def replace_shared(random):
    shared[random.randrange(len(shared))] = ct.ones(random.randint(1, 500), random.randint(1, 500))


def use_shared(random):
    tensor = random.choice(shared)
    if tensor is not None:
        tensor.t_().fill_(1)
        assert tensor.sum().item() == tensor.numel()


def be_refused(_):
    try:
        ct.tensor([[1, 2], [3, None]])
    except TypeError as refusal:
        assert str(refusal).startswith("data[1][1]")
    else:
        raise AssertionError("None was taken for a number")


def work(seed, stop):
    random, steps = Random(seed), 0
    while not stop.is_set():
        random.choice([pack, index, hand_over, drop_in_a_cycle, replace_shared, use_shared, be_refused])(
            random
        )
        steps += 1
    return steps


def main(seconds):
    faulthandler.enable()
    faulthandler.dump_traceback_later(seconds + 120, exit=True)
    stop, resident, live = threading.Event(), [], allocated_bytes()
    start = time.monotonic()
    with ThreadPoolExecutor(THREADS) as pool:
        workers = [pool.submit(work, seed, stop) for seed in range(THREADS)]
        try:
            while len(resident) < SAMPLES and not wait(workers, 0.05, FIRST_EXCEPTION).done:
                gc.collect()
                while time.monotonic() - start > len(resident) * seconds / (SAMPLES - 1):
                    resident.append(resident_mib())
        finally:
            stop.set()
    steps = [worker.result() for worker in workers]
    shared.clear()
    gc.collect()
    early, late = (
        statistics.median(resident[quarter * SAMPLES // 4 :][: SAMPLES // 4]) for quarter in (1, 3)
    )
    print(
        f"{sum(steps):,} steps in {seconds:.0f} s ({time.process_time():.0f} s of CPU); "
        f"{early:.0f} MiB resident in the second quarter, {late:.0f} MiB in the last"
    )
    assert all(steps), "a thread did nothing"
    assert allocated_bytes() == live, f"{allocated_bytes() - live} bytes of tensors leaked"
    # In a shorter run, the allocators' caches are still filling.
    assert seconds < 60 or late - early < MOST_GROWTH_MIB, "memory grew"


if __name__ == "__main__":
    main(float(sys.argv[1]))
