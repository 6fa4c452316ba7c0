"""The data that the sweep's calls name, for ctensor or for PyTorch."""

import array as packing
import math
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

import ctensor as ct

LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "contiguous": lambda array: array,
    "transposed": lambda array: array.T.copy().T,
    "stepped": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
}
MOST_OBJECTS = 200_000  # in a source that is made of Python's objects


def draw_shape(about: int, seed: int) -> tuple[int, int]:
    """Within a fifth of that many elements, in rows of 8 to 512."""
    draws = random.Random(f"{about} {seed}")
    count = about * draws.uniform(0.8, 1.2)
    width = round(8 * min(64, count / 128) ** draws.random())
    return max(round(count / width), 4), width


def arrays(n: int, w: int, seed: int) -> dict[str, Any]:
    draws = np.random.default_rng(seed)
    side, size = math.isqrt(n * w), n * w

    def normal(*shape: int) -> Any:
        return draws.standard_normal(shape, np.float32)

    cuts = np.sort(draws.integers(1, size - n + 2, n - 1)) + np.arange(n - 1)  # no row is empty
    offsets = np.concatenate([[0], cuts, [size]])
    return {
        **{name: normal(n, w) for name in ("x", "y", "z")},  # z and k are written to
        **{name: draws.integers(1, 1000, (n, w)) for name in ("i", "j", "k")},
        **{name: draws.random((n, w)) < 0.5 for name in ("b", "c", "d")},
        **{name: normal(side, side) for name in ("square", "other")},
        "p": draws.uniform(0.05, 0.95, (n, w)).astype(np.float32),
        "near_one": draws.uniform(0.999, 1.001, (n, w)).astype(np.float32),
        "holed": np.where(draws.random((n, w)) < 0.1, np.float32("nan"), normal(n, w)),
        "row": normal(w),
        "column": normal(n),
        "v": normal(size),
        "ids": draws.integers(0, max(size // 20, 2), size),
        "few_ids": draws.integers(0, 1000, 50),
        "edges": np.sort(normal(max(size // 100, 10))),
        "ordered": np.sort(normal(n, w)),
        "rows": draws.integers(0, n, n),
        "shuffled_rows": draws.permutation(n),
        "columns": draws.integers(0, w, (n, w)),
        "shuffled_columns": draws.permuted(np.tile(np.arange(w), (n, 1)), axis=1),
        "classes": draws.integers(0, w, n),
        "places": draws.permutation(size),
        "counts": draws.integers(0, 3, n),
        "matrices": normal(max(size // 256, 1), 16, 16),
        "points": normal(side, 16),
        "table": normal(1000, 16),
        "planes": normal(1, 3, max(side // 2, 4), max(side // 2, 4)),
        "offsets": offsets,
        "lengths": np.diff(offsets),
    }


class Inputs(dict[str, Any]):
    """The namespace of the calls: `m` is the library, and `x` has `n` rows of `w`."""

    def __init__(self, library: Any, shape: tuple[int, int], seed: int, folder: Path, layout: str) -> None:
        n, w = shape
        self.update(m=library, F=library.nn.functional, np=np, n=n, w=w, folder=folder)
        for name, array in arrays(n, w, seed).items():
            self[name] = library.from_numpy(LAYOUTS[layout](array) if array.shape == shape else array)
        x, v, offsets = self["x"], self["v"], self["offsets"].tolist()
        array = x.numpy()
        short = array[: max(MOST_OBJECTS // w, 1)]
        self.update(array=array, lists=short.tolist(), arrays=list(array), tensors=list(x))
        self.update(raw=bytearray(array.tobytes()), flat_array=v.numpy())
        self.update(x16=x.bfloat16(), square16=self["square"].bfloat16(), scalar=x[0, 0])
        self["pieces"] = [v[start:end] for start, end in zip(offsets, offsets[1:], strict=False)]
        self["uneven"] = [piece.tolist() for piece in self["pieces"][: len(short)]]
        self["with_gaps"] = [[None, *row] for row in self["uneven"]]
        self.update(tuples=tuple(map(tuple, self["lists"])), scalars=list(map(list, short)))
        self.update(series=pd.Series(v.numpy()), frame=pd.DataFrame(array))
        self["packed"] = packing.array("f", self["raw"])
        self["arrow"] = pa.LargeListArray.from_arrays(offsets, v.numpy())
        self["texts"] = [{"input_ids": [7] * len(row)} for row in self["uneven"]]
        self["samples"] = [{"x": row, "y": 1} for row in short.tolist()]
        self["pixels"] = np.zeros((2, *self["planes"].shape[2:], 3), np.uint8)
        self["longest"] = int(self["lengths"].max())
        if library is ct:
            self["r"] = ct.Ragged(v, self["offsets"])
            for name in "xyzpijkbcd":
                self[f"r{name}"] = ct.Ragged(self[name].reshape(-1), self["offsets"])
            self["within"] = self["r"].with_values(self["r"].positions()).flip()
            self["bt"] = self["r"].to_batch()
            self["pk"] = ct.pack(self["r"], self["longest"])
