"""A column of Hugging Face's `datasets` holds what iterating over it gives."""

import datasets
import numpy as np
import pytest
from PIL import Image

import ctensor as ct


def corpus():
    """In three chunks."""
    rows = [list(range(row, row + row % 4)) for row in range(30)]
    columns = {"ids": rows, "label": range(30), "meta": [{"ids": row[::-1]} for row in rows]}
    whole = datasets.Dataset.from_dict(columns)
    return datasets.concatenate_datasets([whole.select(range(at, at + 10)) for at in (0, 10, 20)])


def doubled(samples):
    return samples | {"ids": [2 * row for row in samples["ids"]]}


VIEWS = {
    "whole": lambda data: data,
    "shuffled": lambda data: data.shuffle(0),
    "chosen": lambda data: data.select([29, 3, 3, 10, 9]),
    "a range": lambda data: data.select(range(5, 25)),
    "filtered and sorted": lambda data: data.filter(lambda row: row["label"] % 3).sort("label", reverse=True),
    "nothing": lambda data: data.filter(lambda _: False),
    "one chunk": lambda data: data.flatten_indices().shuffle(1),
    "as NumPy": lambda data: data.shuffle(0).with_format("numpy"),
    "transformed": lambda data: data.shuffle(0).with_transform(doubled),
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_column_keeps_its_selection_and_order(view):
    data = VIEWS[view](corpus())
    for column in data["ids"], data["meta"]["ids"]:
        rows = [list(row) for row in column]
        assert ct.ragged(column).tolist() == [row.tolist() for row in ct.batch(column).unpad()] == rows
    assert ct.tensor(data["label"]).tolist() == list(data["label"])


def test_no_row_passes_through_python(monkeypatch):
    column = corpus().shuffle(0)["ids"]
    for method in "__iter__", "__getitem__":
        monkeypatch.setattr(type(column), method, None)
    assert len(ct.ragged(column)) == 30


def test_arrays_and_images_are_what_the_data_set_decodes():
    grid = np.arange(6, dtype=np.uint8).reshape(2, 3)
    features = datasets.Features({"array": datasets.Array2D((2, 3), "uint8"), "image": datasets.Image()})
    columns = {"array": [grid, grid + 1], "image": [Image.fromarray(grid), Image.fromarray(grid + 1)]}
    data = datasets.Dataset.from_dict(columns, features).select([1, 0])
    for name in features:
        assert ct.tensor(data[name]).tolist() == [(grid + 1).tolist(), grid.tolist()]
    assert (
        ct.batch_images(data["image"], (2, 3))
        .mul(255)
        .round()
        .squeeze(1)
        .equal(ct.tensor(data["array"]).float())
    )


def test_a_whole_data_set_is_refused():
    with pytest.raises(TypeError, match="one of its columns"):
        ct.batch(corpus())
