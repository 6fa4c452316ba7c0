"""Other libraries' objects as simpler data. A library is imported only for an object of its own."""

from __future__ import annotations

from ctensor._exchange.foreign import as_ndarray

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def pandas_column(column: Any) -> Any:
    """pandas offers Arrow for all its data, but needs pyarrow to convert what it does not keep that way."""
    dtype = getattr(column, "dtype", None)
    if hasattr(dtype, "isnative") and hasattr(column, "values"):  # one of NumPy's
        return column.values
    stored = getattr(column, "array", column)
    return stored.__arrow_array__() if hasattr(dtype, "pyarrow_dtype") else as_ndarray(stored)


def awkward_array(array: Any) -> Any:
    from importlib.util import find_spec

    import awkward

    if array.layout.is_numpy:
        return array.layout.data
    return awkward.to_arrow(array, extensionarray=False) if find_spec("pyarrow") else array.to_list()


class _Items:
    """A collection as nothing but a sequence."""

    def __init__(self, collection: Any) -> None:
        self.collection = collection

    def __len__(self) -> int:
        return len(self.collection)

    def __getitem__(self, position: int) -> Any:
        return self.collection[position]

    def __iter__(self) -> Any:
        return iter(self.collection)


def _rows_at(column: Any, rows: Any) -> Any:
    """As `column.take(rows)`, which would first join all chunks, however few rows it takes."""
    import numpy as np
    import pyarrow as pa

    if len(rows) == 0:
        return column[:0]
    if column.num_chunks == 1 or 2 * len(rows) > len(column):
        return column.take(rows)
    order = rows.argsort()
    starts = np.cumsum([0, *map(len, column.chunks)])
    groups = np.split(rows[order], rows[order].searchsorted(starts[1:-1]))
    taken = [
        chunk.take(group - start)
        for chunk, group, start in zip(column.chunks, groups, starts, strict=False)
        if len(group)
    ]
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return pa.concat_arrays(taken).take(places)


def dataset_column(column: Any) -> Any:
    """A column of Hugging Face's `datasets` as its Arrow data, unless the data set computes other values."""
    import datasets

    dataset = column
    path: list[str] = []
    while hasattr(dataset, "column_name"):  # a field of a struct is a column of a column
        dataset, path = dataset.source, [dataset.column_name, *path]
    form = dataset.format
    is_encoded = datasets.features.features.require_decoding(column.features)  # as images and sounds are
    if is_encoded or form["type"] == "custom" or form["format_kwargs"]:
        return _Items(column)
    stored = dataset.data.column(path[0])
    for field in path[1:]:
        stored = stored.flatten()[stored.type.get_field_index(field)]
    chosen = dataset._indices  # which `select`, `shuffle` and `filter` leave
    return stored if chosen is None else _rows_at(stored, chosen.column(0).to_numpy().astype("int64"))
