"""Calls on ragged rows, each beside the call that gives one of its rows. A library with PyTorch's names
makes the second: PyTorch itself, or ctensor's dense operations.
"""

import numpy as np

import ctensor as ct

F = ct.nn.functional
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 uint16 uint32 uint64".split()  # noqa: SIM905
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "float64": 1e-12}
REFUSALS = (IndexError, NotImplementedError, RuntimeError, TypeError, ValueError)


def draw(seed, dtype):
    """Rows of some lengths, features and strides. Small whole or quarter values make ties."""
    random = np.random.default_rng([seed, DTYPES.index(dtype)])
    count = [0, 1, 7, 7, 7, 12][seed % 6]
    lengths = random.choice([0, 0, 1, 2, 3, 5, 9, 33, 70, 130], count)
    features = [(), (), (1,), (3,), (2, 3), (0,), ()][seed % 7]
    shape = (int(lengths.sum()), *features)
    flat = random.integers(
        0 if dtype[0] == "u" or dtype == "bool" else -9, 2 if dtype == "bool" else 10, shape
    )
    values = ct.tensor(flat / 4 if "float" in dtype else flat).to(getattr(ct, dtype))
    if "float" in dtype and seed % 4 == 0 and values.numel():
        values.view(-1)[random.integers(values.numel(), size=2)] = float("nan")
    if seed % 3 == 1:
        values = ct.stack([values, values], -1)[..., 0]
    elif seed % 3 == 2:
        values = values.flip(0).movedim(0, -1).contiguous().movedim(-1, 0)[::-1]
    return ct.Ragged.from_lengths(values, lengths)


def per_row(rows):
    """One small number for each row, in a shape that broadcasts to the rows."""
    return (ct.arange(len(rows)) % 3 + 1).view(-1, *[1] * (rows.ndim - 1))


def assigned(target, index, value):
    target = target.clone()
    target[index] = value
    return target


def same(call):
    return call, lambda row, lib, number: call(row)


def along(name, *arguments, **options):
    """A method whose `dim` is 1 for the rows, and 0 for one of them."""
    return (
        lambda rows: getattr(rows, name)(*arguments, dim=1, **options),
        lambda row, lib, number: getattr(row, name)(*arguments, dim=0, **options),
    )


def or_default(name, keepdim=False):
    def of_row(row, lib, number):
        if len(row):
            return getattr(row, name)(0, keepdim)
        return getattr(row.new_zeros((1, *row.shape[1:])), name)(0, keepdim) * 0 + 1

    return lambda rows: getattr(rows, name)(keepdim=keepdim, default=1), of_row


def sliced(part):
    return lambda rows: rows[:, part], lambda row, lib, number: row[list(range(len(row))[part])]


def first_feature(items, rank):
    return items[(..., *[0] * (items.ndim - rank))]


def ordered(row, descending):
    return row.sort(dim=0, descending=descending, stable=True)


CALLS = {
    "arithmetic": same(lambda x: 2 * x + x.exp() - (x * x) / 4),
    "comparison": same(lambda x: ~(x > 1) ^ (x != x)),
    "options": same(lambda x: x.clamp(0, 1).add(x, alpha=2).div(2, rounding_mode="floor")),
    "in place": same(lambda x: x.clone().mul_(x).add_(1)),
    "cast": same(lambda x: x.nan_to_num().abs().long()),
    "masked_fill": same(lambda x: x.masked_fill(x > 0, 1)),
    "where": (lambda r: ct.where(r > 0, r, 0), lambda row, lib, number: lib.where(row > 0, row, 0)),
    "one for each row": (
        lambda r: r * per_row(r),
        lambda row, lib, number: row * lib.tensor([number % 3 + 1]),
    ),
    "one of the same dtype for each row": (
        lambda r: (per_row(r).to(r.dtype) - r).mul_(per_row(r)) > per_row(r).to(r.dtype),
        lambda row, lib, number: (number % 3 + 1 - row).mul_(number % 3 + 1) > number % 3 + 1,
    ),
    "one for each row, first": (
        lambda r: ct.maximum(per_row(r), r),
        lambda row, lib, number: lib.maximum(lib.tensor([number % 3 + 1]), row),
    ),
    "one for each feature": (
        lambda r: r + ct.arange(r.shape[2:][-1]),
        lambda row, lib, number: row + lib.arange(row.shape[1:][-1]),
    ),
    "centred": (
        lambda r: r.double() - r.double().mean(keepdim=True),
        lambda row, lib, number: row.double() - row.double().mean(0, True),
    ),
    **{str(part): sliced(part) for part in np.s_[-2:, :3, 1:-1, ::2, ::-1, -2:0:-3, 5:2, -99:99]},
    "last feature": (lambda r: r[:, 1:, ..., -1], lambda row, lib, number: row[1:, ..., -1]),
    "listed features": (lambda r: r[:, :4, [0, 0]], lambda row, lib, number: row[:4, [0, 0]]),
    "new axis": same(lambda x: x[..., None]),
    "mask": same(lambda x: x[x > 0]),
    "mask of items": (
        lambda r: r[first_feature(r, 2) > 0],
        lambda row, lib, number: row[first_feature(row, 1) > 0],
    ),
    "set a slice": (
        lambda r: assigned(r, np.s_[:, -3::2], 1),
        lambda row, lib, number: assigned(row, np.s_[-3::2], 1),
    ),
    "set from rows": (
        lambda r: assigned(r, np.s_[:, 1:], r[:, :-1]),
        lambda row, lib, number: assigned(row, np.s_[1:], row[:-1]),
    ),
    "set one for each row": (
        lambda r: assigned(r, np.s_[:, :2], per_row(r)),
        lambda row, lib, number: assigned(row, np.s_[:2], number % 3 + 1),
    ),
    "set features": (
        lambda r: assigned(r, np.s_[:, 1:, [0]], 1),
        lambda row, lib, number: assigned(row, np.s_[1:, [0]], 1),
    ),
    "set by a mask": same(lambda x: assigned(x, x > 0, 0)),
    "set rows by a mask": same(lambda x: assigned(x, x > 0, (x * x)[x > 0])),
    "gather": (
        lambda r: r.gather(1, r.argsort(1)[:, ::2]),
        lambda row, lib, number: ordered(row, False).values[::2],
    ),
    "scatter": (
        lambda r: r.scatter(1, r.argsort(1), r),
        lambda row, lib, number: row.scatter(0, ordered(row, False).indices, row),
    ),
    **{name: along(name) for name in ["softmax", "log_softmax", "cumsum", "diff"]},
    "cumsum as float64": (
        lambda r: r.cumsum(dtype=ct.float64),
        lambda row, lib, number: row.cumsum(0, dtype=lib.float64),
    ),
    "cumprod": (lambda r: r[:, :4].cumprod(), lambda row, lib, number: row[:4].cumprod(0)),
    "second diff": along("diff", 2),
    "softmax of features": (lambda r: r.softmax(2), lambda row, lib, number: row.softmax(1)),
    "flip": (lambda r: r.flip(), lambda row, lib, number: row.flip(0)),
    "sort": (lambda r: r.sort().values, lambda row, lib, number: ordered(row, False).values),
    "argsort": (lambda r: r.argsort(descending=True), lambda row, lib, number: ordered(row, True).indices),
    "topk": (lambda r: r.topk(3).indices, lambda row, lib, number: ordered(row, True).indices[:3]),
    "bottom": (
        lambda r: ct.topk(r, 20, largest=False).values,
        lambda row, lib, number: ordered(row, False).values[:20],
    ),
    **{name: along(name) for name in ["sum", "logsumexp", "any", "all", "var"]},
    "mean": (lambda r: (r / 1).mean(), lambda row, lib, number: (row / 1).mean(0)),
    "prod": (lambda r: r[:, :4].prod(), lambda row, lib, number: row[:4].prod(0)),
    "biased std": (lambda r: r.std(1, False), lambda row, lib, number: row.std(0, False)),
    "std": along("std", keepdim=True, correction=0),
    **{name: or_default(name, keepdim="min" in name) for name in ["amax", "amin", "argmax", "argmin"]},
    "sum of features": (lambda r: r.sum(2), lambda row, lib, number: row.sum(1)),
    "sum of both": (lambda r: r.sum((1, 2), True), lambda row, lib, number: row.sum((0, 1), True)),
    "cat": (
        lambda r: ct.cat([r.flat_values.new_ones((1, 2, *r.shape[2:])), r, r[:, :1]], 1),
        lambda row, lib, number: lib.cat([row.new_ones((2, *row.shape[1:])), row, row[:1]]),
    ),
    "cat of features": (
        lambda r: ct.cat([r, r * r], 2),
        lambda row, lib, number: lib.cat([row, row * row], 1),
    ),
    "normalize": (F.normalize, lambda row, lib, number: lib.nn.functional.normalize(row, dim=0)),
    "cosine": (
        lambda r: F.cosine_similarity(r.float(), r.float() + 1, -1),
        lambda row, lib, number: lib.nn.functional.cosine_similarity(row.float(), row.float() + 1, -1),
    ),
    "relu": (F.relu, lambda row, lib, number: lib.nn.functional.relu(row)),
    "pad": (
        lambda r: F.pad(r, (1, 2) * (r.ndim - 1), value=1),
        lambda row, lib, number: lib.nn.functional.pad(row, (1, 2) * row.ndim, value=1),
    ),
}


def name_of(dtype):
    return str(dtype).rpartition(".")[2]


def compare(name, dtype, seed, library, convert):
    """Returns how many rows it compared: none where the library refuses the call for such rows."""
    whole, each = CALLS[name]
    rows = draw(seed, dtype)
    before = rows.clone()
    try:
        for least in 0, 1:  # without elements, PyTorch takes more dtypes
            each(convert(rows.values.new_ones((3, *[max(n, least) for n in rows.shape[2:]]))), library, 0)
        expected = [each(convert(row.clone()), library, number) for number, row in enumerate(rows)]
    except REFUSALS:
        return 0
    result = whole(rows)
    assert len(result) == len(rows) and rows.isclose(before, 0, 0, equal_nan=True).values.all()
    for number, (got, wanted) in enumerate(zip(result, expected, strict=True)):
        place = f"{name} of {dtype}, seed {seed}, row {number}"
        assert tuple(got.shape) == tuple(wanted.shape), place
        assert name_of(got.dtype) == name_of(wanted.dtype) or not len(rows[number]), place
        tolerance = max(
            TOLERANCES.get(name_of(got.dtype), 0), 0 if "float" not in dtype else TOLERANCES[dtype]
        )
        tolerance *= got.dtype.is_floating_point
        np.testing.assert_allclose(
            got.double().numpy(), wanted.double().numpy(), 4 * tolerance, 4 * tolerance, err_msg=place
        )
    return len(expected)
