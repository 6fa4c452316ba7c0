"""Real objects of other libraries, each against that library's own conversion. Run by `make neighbours`."""

import array
import collections
import io
import re

import array_api_strict
import arro3.core
import astropy.nddata
import astropy.table
import astropy.units
import astropy.utils.masked
import awkward as ak
import bitarray
import boost_histogram
import dask.array
import duckdb
import gmpy2
import h5py
import jax.numpy as jnp
import ml_dtypes
import more_itertools
import mpmath
import nanoarrow
import narwhals
import nibabel
import numpy as np
import onnxruntime
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pyroaring
import pyrsistent
import pytest
import scipy.sparse
import shapely
import sortedcontainers
import sympy
import tokenizers
import torch
import transformers
import xarray
import zarr
from google.protobuf import descriptor_pb2
from PIL import Image, ImageSequence
from pyglm import glm
from torchvision import tv_tensors

import ctensor as ct

GRID = np.array([[3, 1, 4], [1, 5, 9]])
BIG = 2**53 + 1
ROWS = [[3, 1, 4], [], [1, 5]]


def in_hdf5():
    return h5py.File(io.BytesIO(), "w").create_dataset("grid", data=GRID.astype(">i4"))


def in_nifti():
    """The file holds integers, and a slope to multiply them by."""
    image = nibabel.Nifti1Image(GRID / 4, np.eye(4), dtype=np.int16)
    return nibabel.Nifti1Image.from_bytes(image.to_bytes()).dataobj


def histogram():
    return boost_histogram.Histogram(*[boost_histogram.axis.Integer(0, 2)] * 2).fill(
        [0, 1, 1, 7], [1, 0, 0, 0]
    )


def tokenizer():
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1, "b": 2}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return words


def values(each):
    return each.values


def to_numpy(each):
    return each.to_numpy()


def tolist(each):
    return each.tolist()


def rational(each):
    return [[float(number) for number in row] for row in each.tolist()]


# How to make the object, and how its library turns it into an array or lists.
READ = {
    "xarray DataArray": (lambda: xarray.DataArray(GRID, {"y": [7, 8], "x": [4, 5, 6]}), values),
    "xarray, transposed": (lambda: xarray.DataArray(GRID).T, values),
    "xarray on Dask": (lambda: xarray.DataArray(GRID).chunk(1), values),
    "xarray Variable": (lambda: xarray.Variable(("y", "x"), GRID), values),
    "ml_dtypes bfloat16": (lambda: (GRID / 3).astype(ml_dtypes.bfloat16).T, lambda x: x.astype(float)),
    "ml_dtypes scalars": (
        lambda: list(np.array([1.5, -2], ml_dtypes.bfloat16)),
        lambda x: list(map(float, x)),
    ),
    "JAX": (lambda: jnp.array(GRID).T, tolist),
    "JAX bfloat16": (lambda: jnp.array(GRID / 3, jnp.bfloat16), tolist),
    "JAX bool": (lambda: jnp.array(GRID > 2), tolist),
    "Dask": (lambda: dask.array.from_array(GRID, 2) * 2, lambda x: x.compute()),
    "h5py": (in_hdf5, lambda x: x[()]),
    "Zarr": (lambda: zarr.array(GRID), lambda x: x[...]),
    "NiBabel": (in_nifti, lambda x: x[...]),
    "Pint": (lambda: pint.Quantity(GRID, "km"), lambda x: x.magnitude),
    "Astropy Quantity": (lambda: GRID * astropy.units.km, lambda x: x.value),
    "Astropy Column": (lambda: astropy.table.Column(GRID), tolist),
    "boost-histogram": (histogram, lambda x: x.values()),
    "array-api-strict": (lambda: array_api_strict.asarray(GRID).T, np.from_dlpack),
    "ONNX Runtime": (lambda: onnxruntime.OrtValue.ortvalue_from_numpy(GRID), lambda x: x.numpy()),
    "torchvision Image": (lambda: tv_tensors.Image(GRID), tolist),
    "PyTorch Size": (lambda: torch.Size([2, 3]), list),
    "Awkward, even": (lambda: ak.Array(GRID), ak.to_list),
    "Awkward, even lists": (lambda: ak.Array(GRID.tolist())[::-1, 1:], ak.to_list),
    "Polars Series": (lambda: pl.Series([BIG, 2]), to_numpy),
    "Polars arrays": (lambda: pl.Series(GRID), to_numpy),
    "Polars frame": (lambda: pl.DataFrame(GRID), to_numpy),
    "Polars decimals": (lambda: pl.Series(["1.10", "-0.07"]).cast(pl.Decimal(9, 2)), lambda x: x.cast(float)),
    "pandas Index": (lambda: pd.RangeIndex(3, 9, 2), to_numpy),
    "pandas MultiIndex": (lambda: pd.MultiIndex.from_arrays(GRID), tolist),
    "pandas Categorical": (lambda: pd.Series([30, 10, 30], dtype="category"), to_numpy),
    "pandas sparse": (lambda: pd.arrays.SparseArray([0, 2, 0]), to_numpy),
    "Narwhals on pandas": (lambda: narwhals.from_native(pd.DataFrame(GRID, [5, 8])), to_numpy),
    "Narwhals Series": (lambda: narwhals.from_native(pd.Series([1, 2], [5, 8]), series_only=True), to_numpy),
    "DuckDB": (lambda: duckdb.sql("select 1, 2.5 union all select 3, 4.25"), lambda x: x.fetchall()),
    "nanoarrow": (lambda: nanoarrow.Array([BIG, 2], nanoarrow.int64()), lambda x: x.to_pylist()),
    "arro3": (lambda: arro3.core.Array.from_numpy(GRID[0]), to_numpy),
    "pyarrow Tensor": (lambda: pa.Tensor.from_numpy(GRID.T), to_numpy),
    "pyarrow scalar": (lambda: pa.scalar([BIG, 2]), lambda x: x.as_py()),
    "SymPy Matrix": (lambda: sympy.Matrix(GRID) / 3, rational),
    "SymPy Array": (lambda: sympy.Array(GRID.tolist()), rational),
    "mpmath matrix": (lambda: mpmath.matrix(GRID.tolist()) / 3, rational),
    "mpmath column": (lambda: mpmath.matrix([1, 2]), rational),
    "gmpy2 integers": (lambda: [gmpy2.mpz(BIG), gmpy2.xmpz(5)], lambda x: list(map(int, x))),
    "gmpy2 fractions": (lambda: [gmpy2.mpq(1, 3), gmpy2.mpfr("0.1")], lambda x: list(map(float, x))),
    "bitarray": (lambda: bitarray.bitarray("101100001"), tolist),
    "one bit": (lambda: bitarray.frozenbitarray("1"), tolist),
    "Roaring bitmap": (lambda: pyroaring.BitMap([70000, 5]), list),
    "pyrsistent": (lambda: pyrsistent.freeze(GRID.tolist()), pyrsistent.thaw),
    "SortedList": (lambda: sortedcontainers.SortedList([3, 1, 2]), list),
    "more-itertools": (lambda: more_itertools.numeric_range(0, 1, 0.25), list),
    "Shapely coordinates": (lambda: shapely.LineString(GRID.T).coords, list),
    "PyGLM vectors": (lambda: glm.array([glm.vec2(1, 2), glm.vec2(3, 4)]), lambda x: list(map(list, x))),
    "protobuf": (lambda: descriptor_pb2.SourceCodeInfo.Location(path=[3, 1]).path, list),
    "ctypes": (lambda: np.ctypeslib.as_ctypes(GRID), lambda x: list(map(list, x))),
    "array.array": (lambda: array.array("q", [BIG, 2]), tolist),
    "NumPy matrix": (lambda: np.asmatrix(GRID), tolist),
    "NumPy flat": (lambda: GRID.T.flat, list),
    "named tuples": (lambda: [collections.namedtuple("Point", "x y")(1, 2)], np.array),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", READ)
def test_it_is_what_its_library_says(name):
    make, convert = READ[name]
    expected = np.asarray(convert(make())).tolist()
    assert ct.tensor(make()).tolist() == ct.as_tensor(make()).tolist() == expected
    assert ct.batch([make(), make()]).values.tolist() == [expected] * 2
    assert ct.ragged([make()]).tolist() == [expected]


MASKED = {
    "Astropy Masked": lambda: astropy.utils.masked.Masked(GRID, GRID == 5),
    "Astropy MaskedColumn": lambda: astropy.table.MaskedColumn(GRID, mask=GRID == 5),
    "Astropy NDData": lambda: astropy.nddata.NDDataArray(GRID, mask=GRID == 5),
    "Awkward": lambda: ak.mask(GRID, GRID != 5),
    "Polars": lambda: pl.Series([[3, 1, 4], [1, None, 9]]),
    "Dask": lambda: dask.array.ma.masked_equal(dask.array.from_array(GRID), 5),
}


@pytest.mark.parametrize("name", MASKED)
def test_what_its_library_hides_is_missing(name):
    with pytest.raises(TypeError, match=r"data\[1\]\[1\] is null"):
        ct.tensor(MASKED[name]())
    assert ct.tensor(MASKED[name](), null_value=-1).tolist() == [[3, 1, 4], [1, -1, 9]]


UNEVEN = {
    "Awkward": ak.Array,
    "Awkward, chosen": lambda rows: ak.Array(rows[::-1])[::-1],
    "Awkward rows": lambda rows: list(ak.Array(rows)),
    "Polars": pl.Series,
    "pandas": pd.Series,
    "pyarrow": pa.array,
}


@pytest.mark.parametrize("rows", [ROWS, [ROWS, [], [[2]]]], ids=["sentences", "documents"])
@pytest.mark.parametrize("name", UNEVEN)
def test_uneven_rows_keep_their_lengths(name, rows):
    assert ct.ragged(UNEVEN[name](rows)).tolist() == rows
    assert ct.batch(UNEVEN[name](rows), pad_value=-1).values.equal(ct.batch(rows, pad_value=-1).values)


REFUSED = {
    "SciPy matrix": (lambda: scipy.sparse.csr_matrix(GRID), "toarray()"),
    "SciPy array": (lambda: scipy.sparse.dok_array(GRID), "toarray()"),
    "Encoding": (lambda: tokenizer().encode("a b"), "ids"),
    "BatchEncoding": (
        lambda: transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer())("a"),
        "collate",
    ),
    "xarray Dataset": (lambda: xarray.DataArray(GRID).to_dataset(name="grid"), "one value"),
    "Astropy Table": (lambda: astropy.table.Table(GRID), "astype()"),
    "ml_dtypes float8": (lambda: GRID.astype(ml_dtypes.float8_e5m2), "astype()"),
    "ml_dtypes int4": (lambda: GRID.astype(ml_dtypes.int4), "astype()"),
    "Shapely point": (lambda: shapely.Point(1, 2), "register_source()"),
    "Awkward text": (lambda: ak.Array(["ab", "c"]), "strings"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_way_in(name):
    make, way_in = REFUSED[name]
    for read in ct.tensor, ct.as_tensor, lambda row: ct.batch([row]):
        with pytest.raises(TypeError, match=re.escape(way_in)):
            read(make())


def test_a_refused_type_can_be_added():
    ct.register_source(scipy.sparse.coo_array, lambda matrix: matrix.toarray())
    assert ct.tensor(scipy.sparse.coo_array(GRID)).tolist() == GRID.tolist()


def test_jax_memory_cannot_be_written():
    with pytest.raises(ValueError, match="read-only"):
        ct.as_tensor(jnp.array(GRID)).zero_()


def test_the_frames_of_an_animation_come_in_one_image_object():
    first, *later = (Image.new("RGB", (2, 2), (level,) * 3) for level in (0, 51, 255))
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=later)
    frames = ct.batch_images(ImageSequence.Iterator(Image.open(file)), 1)
    np.testing.assert_allclose(frames.mean((1, 2, 3)).numpy(), [0, 0.2, 1], atol=1e-6)
