"""Every public operation has a timing in `make sweep`."""

import ast
import inspect
import pkgutil

import pytest

import ctensor as ct
from benchmarks.sweep_calls import UNTIMED, tables
from benchmarks.sweep_inputs import Inputs, draw_shape
from generate.public import public_members

pytestmark = pytest.mark.once

CALLS = [call.own for calls in tables().values() for call in calls]
ALIASES = {"clip": "clamp", "clip_": "clamp_"}
EXCUSED = [name for names in UNTIMED.values() for name in names.split()]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return Inputs(ct, draw_shape(1000, 0), 0, tmp_path_factory.mktemp("sweep"), "contiguous")


def identity(holder, name):
    """A function, its other names and the tensor's method are one operation. Other classes have their own."""
    if inspect.isclass(holder) and holder is not ct.Tensor:
        return holder, ALIASES.get(name, name)
    return inspect.unwrap(getattr(holder, name))


def timed_by(call, inputs):
    """What a call calls last, not counting the reading of its result's fields."""
    node = ast.parse(call).body[0].value
    while isinstance(node, ast.Attribute):
        node = node.value
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return None
    owner = eval(ast.unparse(node.func.value), inputs)
    return identity(
        owner if inspect.ismodule(owner) or inspect.isclass(owner) else type(owner), node.func.attr
    )


def operations():
    """Properties and special methods are not asked for."""
    for path, member in public_members():
        if callable(member) and "._" not in path:
            holder, _, name = path.rpartition(".")
            shown = path.removeprefix("ctensor.") + "()" * inspect.isclass(member)
            yield shown, identity(pkgutil.resolve_name(holder), name)


def is_excused(path, name):
    return path in (name, f"{name}()") or path.startswith(f"{name}.")


def untimed(calls, inputs):
    timed = {timed_by(call, inputs) for call in calls}
    return [
        path
        for path, operation in operations()
        if operation not in timed and not any(is_excused(path, name) for name in EXCUSED)
    ]


def test_every_operation_is_timed(inputs):
    missing = " ".join(untimed(CALLS, inputs))
    assert not missing, f"add a call to benchmarks/sweep_calls.py for each of: {missing}"


def test_an_operation_without_a_call_is_noticed(inputs):
    others = [call for call in CALLS if ".tril(" not in call]
    assert set(untimed(others, inputs)) - set(untimed(CALLS, inputs)) == {"tril", "Tensor.tril"}


def test_no_excuse_is_stale():
    paths = [path for path, _ in operations()]
    assert [name for name in EXCUSED if not any(is_excused(path, name) for path in paths)] == []


def test_every_call_runs(inputs):
    for call in CALLS:
        if "to_torch" not in call:
            exec(call, inputs)
