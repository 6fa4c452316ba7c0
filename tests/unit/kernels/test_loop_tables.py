"""A kernel that has no loop for a dtype raises, and never runs the loop of another."""

import re

import pytest
from cython_modules import SOURCE, build_checked

import ctensor as ct
from ctensor._runtime.dtypes import BY_NAME

pytestmark = [pytest.mark.once, pytest.mark.unsanitized]

ALL = set(BY_NAME)
REALS, SHORT_FLOATS = {"float32", "float64"}, {"float16", "bfloat16"}
NUMBERS = REALS | {"uint8", "int8", "int16", "int32", "int64"}
# For each module: how it is asked for a loop, and the dtypes that have one.
LOOPS = [
    ("elementwise.arithmetic", "arithmetic(code)", NUMBERS),
    ("elementwise.division", "division(code)", NUMBERS),
    ("elementwise.floating", "floating(code)", REALS),
    ("elementwise.compare", "comparison(code)", ALL - SHORT_FLOATS),
    ("elementwise.compare", "bitwise(code)", ALL - SHORT_FLOATS - REALS),
    ("indexing.scatter", "scatter_loop(code, 1)", ALL),
    ("indexing.search", "search_task(code)", NUMBERS | {"uint64"}),
    ("reductions.distances", "distances_loop(code)", REALS),
    ("reductions.exponentials", "logsumexp_reducer(code)", REALS),
    ("reductions.exponentials", "softmax_loop(code)", REALS),
    ("reductions.exponentials", "log_softmax_loop(code)", REALS),
    ("reductions.extremes", "extreme_reducer(code, True, True)", ALL),
    ("reductions.matmul", "rows_loop(code)", NUMBERS),
    ("reductions.matmul", "dots_loop(code)", SHORT_FLOATS),
    ("reductions.products", "product_reducer(code)", REALS | {"int64"}),
    ("reductions.running_sums", "cumsum_loop(code)", REALS | {"int64"}),
    ("reductions.running_sums", "cumprod_loop(code)", REALS | {"int64"}),
    ("reductions.sort", "sort_code(code)", ALL),
    ("reductions.sums", "sum_reducer(code, 100, 1)", REALS | SHORT_FLOATS | {"bool", "uint8", "int64"}),
]


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    lines = [f"from ctensor._kernels.{module} cimport {call.partition('(')[0]}" for module, call, _ in LOOPS]
    lines += ["def ask(int which, int code):"]
    for which, (module, call, _) in enumerate(LOOPS):
        # The elementwise kernels leave the raising to their one caller, which knows the operation's name.
        asking = f"if {call} == NULL: raise TypeError('has no loop')" if "elementwise" in module else call
        lines += [f"    if which == {which}:", f"        {asking}"]
    source = tmp_path_factory.mktemp("loops") / "loops_probe.pyx"
    source.write_text("\n".join([*lines, ""]))
    return build_checked(source)


@pytest.mark.parametrize("which", range(len(LOOPS)), ids=[call for _, call, _ in LOOPS])
def test_a_kernel_refuses_each_dtype_that_it_has_no_loop_for(probe, which):
    assert len(ALL) >= 13
    for name in LOOPS[which][2]:
        probe.ask(which, getattr(ct, name)._code)
    for name in ALL - LOOPS[which][2]:
        with pytest.raises(TypeError, match="has no loop"):
            probe.ask(which, getattr(ct, name)._code)


@pytest.mark.parametrize("call", [ct.add, ct.floor_divide, ct.maximum, ct.matmul])
def test_a_missing_loop_reaches_the_caller(call):
    wide = ct.ones(2, 2, dtype=ct.uint16)
    with pytest.raises(TypeError, match="does not take uint16"):
        call(wide, wide)


# A branch on a dtype's code, and an `else` of the same `if` that takes memory for some type.
GUESS = re.compile(
    r"^( +)(?:el)?if [\w.()<>*]*code == [A-Z]\w+:\n(?:\1 .*\n)+\1else:\n"
    r"(?:\1 .*\n)*?\1 .*(?:<(?:const )?(?:float|double|\w+_t)\*>|\[(?:float|double|\w+_t)\]).*",
    re.MULTILINE,
)


def test_no_kernel_takes_the_remaining_dtypes_for_one():
    example = "    if code == FLOAT32:\n        _f(<float*>data)\n    else:\n        _f(<double*>data)\n"
    assert GUESS.search(example)
    kernels = list((SOURCE / "ctensor/_kernels").rglob("*.pyx"))
    assert len(kernels) > 20
    assert [found[0] for path in kernels for found in GUESS.finditer(path.read_text())] == []
