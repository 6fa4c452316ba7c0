"""`axis=` and `keepdims=`, and NumPy's own functions on tensors."""

from collections import deque

import numpy as np
import pytest

import ctensor as ct

pytestmark = pytest.mark.once

ARRAY = np.array([[3, 1, 2], [0, 5, 4]], np.float32)
REDUCTIONS = "sum mean prod var std any all amax amin argmax argmin max min logsumexp".split()  # noqa: SIM905
ALONG = "count_nonzero cumsum softmax log_softmax sort argsort cat stack".split()  # noqa: SIM905


def plain(result):
    return [each.tolist() for each in result] if isinstance(result, tuple) else result.tolist()


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reductions_take_numpys_names(name):
    reduce = getattr(ct.tensor(ARRAY), name)
    assert plain(reduce(axis=1)) == plain(reduce(dim=1))
    assert plain(reduce(axis=0, keepdims=True)) == plain(reduce(dim=0, keepdim=True))
    with pytest.raises(TypeError, match="dim or axis"):
        reduce(dim=0, axis=0)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("name", ALONG)
def test_other_operations_take_axis(name, axis):
    given = [ct.tensor(ARRAY)] * 2 if name in ("cat", "stack") else ct.tensor(ARRAY)
    assert plain(getattr(ct, name)(given, axis=axis)) == plain(getattr(ct, name)(given, dim=axis))


@pytest.mark.parametrize("name", ["cumsum", "softmax", "log_softmax", "logsumexp"])
def test_a_required_dim_stays_required(name):
    with pytest.raises(TypeError, match="dim is required"):
        getattr(ct.ones(2), name)()


@pytest.mark.parametrize("options", [{}, {"axis": 0}, {"axis": 1, "keepdims": True}])
@pytest.mark.parametrize("dtype", ["float32", "int16"])
@pytest.mark.parametrize("function", [np.mean, np.sum, np.std, np.var, np.max, np.argmin, np.median, np.any])
def test_numpys_functions_keep_their_own_meaning(function, dtype, options):
    array = ARRAY.astype(dtype)
    np.testing.assert_array_equal(
        function(ct.tensor(array), **options), function(array, **options), strict=True
    )


@pytest.mark.parametrize("container", [list, deque])
def test_numpy_joins_tensors_and_writes_to_them(container):
    out = ct.zeros(4, 3)
    np.concatenate(container([ct.tensor(ARRAY), ARRAY]), out=out)
    assert out.tolist() == ARRAY.tolist() * 2
