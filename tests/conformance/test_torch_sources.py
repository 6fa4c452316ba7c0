"""PyTorch's tensors and dtypes, wherever data enters."""

import contextlib
import operator
import subprocess
import sys

import numpy as np
import pytest
import torch
from source_kinds import GRIDS, check_as_operand, check_ways_in
from torch._subclasses.fake_tensor import FakeTensorMode

import ctensor as ct

KINDS = {
    "plain": torch.from_numpy,
    "transposed": lambda array: torch.from_numpy(array.T.copy()).T,
    "negative view": lambda array: torch._neg_view(torch.from_numpy(-array)),
}


@pytest.mark.parametrize("array", GRIDS, ids=["grid", "one element"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_tensor_takes_every_way_in(kind, array):
    check_ways_in(KINDS[kind], array)
    check_as_operand(KINDS[kind], array)


def test_masks_and_lists_of_index_tensors():
    grid, model = ct.arange(6).view(3, 2), torch.arange(6).view(3, 2)
    for index in (torch.tensor([True, False, True]), torch.tensor(1), [torch.tensor([2]), torch.tensor([1])]):
        assert grid[index].tolist() == model[tuple(index) if isinstance(index, list) else index].tolist()
    one = ct.tensor([9])
    one[torch.tensor([False])] = 0
    assert one.tolist() == [9]


def test_rank_0_is_a_scalar_argument_and_promotes_as_a_tensor():
    assert ct.full((1,), torch.tensor(2.5)).tolist() == [2.5]
    assert (ct.ones(1, dtype=ct.int32) * torch.tensor(2.0, dtype=torch.float64)).dtype == ct.float64


@pytest.mark.parametrize("length", [1, 3])
def test_a_lazy_view_gives_the_values_that_it_shows(length):
    lazy = (torch.arange(1, length + 1) * 1j).conj().imag
    shown, plain = lazy.tolist(), torch.ones(length)
    assert lazy.is_neg() and ct.as_tensor(lazy).tolist() == ct.from_dlpack(lazy).tolist() == shown
    assert ct.tensor([plain, plain, lazy])[2].tolist() == ct.batch([plain, lazy]).values[1].tolist() == shown
    assert ct.tensor([plain[0], lazy[0]]).tolist() == [1, -1]
    with pytest.raises(BufferError, match="copy=False"):
        ct.from_dlpack(lazy, copy=False)


def fake():
    with FakeTensorMode():
        return torch.ones(2)


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: torch.ones(2, device="meta"), "meta tensor"),
        (fake, "FakeTensor"),
        (lambda: torch.ones(2).to_sparse(), "to_dense"),
        (lambda: torch.ones(2, dtype=torch.complex64).conj(), "complex64"),
        (lambda: torch.ones(2, dtype=torch.float8_e4m3fn), "float8"),
    ],
)
def test_what_cannot_be_read_gets_a_plain_error(make, words):
    ones = ct.ones(2)
    ways = [ct.tensor, ct.as_tensor, ct.from_dlpack, ones.add, ones.copy_, ones.__getitem__]
    ways += [lambda row, pack=pack: pack([torch.ones(2), row]) for pack in (ct.tensor, ct.batch, ct.ragged)]
    for way in ways:
        with pytest.raises(TypeError, match=words) as caught:
            way(make())
        assert "\n" not in str(caught.value)


def test_a_tensor_under_vmap_has_no_memory():
    with pytest.raises(BufferError, match="no memory") as caught:
        torch.vmap(ct.tensor)(torch.ones(2, 2))
    assert "\n" not in str(caught.value)


def test_a_nested_tensor_is_its_rows():
    nested = torch.nested.nested_tensor([torch.ones(2), torch.ones(1)], layout=torch.jagged)
    assert ct.batch(nested).values.tolist() == [[1, 1], [1, 0]]


def test_an_empty_row_does_not_turn_ids_into_floats():
    assert ct.batch([torch.tensor([]), torch.tensor([2**24 + 1])]).values.tolist() == [[0], [2**24 + 1]]


def test_a_torch_tensor_changes_in_place():
    tensor = alias = torch.zeros(2)
    tensor += ct.ones(2)
    tensor[ct.tensor([1])] = ct.tensor([5.0])
    assert tensor is alias and alias.tolist() == [1, 5]
    assert torch.cat([alias, ct.ones(1)]).tolist() == [1, 5, 1]
    with pytest.raises(TypeError):
        torch.neg(alias, out=ct.ones(2)[::-1])


@pytest.mark.parametrize("name", ["bool", "long", "half", "bfloat16", "float", "uint16"])
def test_dtypes_are_understood(name):
    dtype = getattr(torch, name)
    assert ct.zeros(1, dtype=dtype).dtype == ct.ones(1).to(dtype).dtype == getattr(ct, name)


def test_the_documented_ways_to_pytorch_keep_the_values():
    tensor = ct.arange(4)
    assert torch.from_dlpack(tensor).tolist() == tensor.to_torch().tolist() == [0, 1, 2, 3]
    assert torch.asarray(np.asarray(tensor)).tolist() == torch.as_tensor(tensor).tolist() == [0, 1, 2, 3]


def test_pytorch_cannot_take_the_bytes_for_floats():
    with pytest.raises((ValueError, RuntimeError, BufferError), match="buffer"):
        torch.asarray(ct.arange(4))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "pow", "mod", "matmul"])
def test_an_operator_keeps_the_gradient(name):
    operate, factors = getattr(operator, name), ct.tensor([[1.0, 2.0], [3.0, 4.0]])
    for order in 1, -1:
        states = torch.full((2, 2), 1.5, requires_grad=True)
        got, want = (operate(*(each, states)[::order]).sum() for each in (factors, factors.to_torch()))
        assert torch.allclose(*(torch.autograd.grad(each, states)[0] for each in (got, want)))


WRITES = {
    "relu_": torch.relu_,
    "inplace=True": lambda x: torch.nn.functional.relu(x, inplace=True),
    "clamp_": lambda x: torch.clamp_(x, min=0),
    "in a list": lambda x: torch._foreach_clamp_min_([x], 0),
    "by keyword": lambda x: torch.nn.init.constant_(x, 0),
}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.inference_mode])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_by_pytorch_lands_or_raises(write, mode):
    frozen = ct.frombuffer(bytes(ct.tensor([-1.0, -2.0])), dtype=ct.float32)
    with mode():
        for tensor in frozen.clone(), frozen.clone()[::-1]:
            WRITES[write](tensor)
            assert tensor.tolist() == [0, 0]
        with pytest.raises(ValueError, match="read-only"):
            WRITES[write](frozen)
        assert torch.relu(frozen).tolist() == [0, 0] and frozen.tolist() == [-1, -2]


def test_a_write_that_pytorch_does_not_count_lands_too():
    means, variances = ct.zeros(2)[::-1], ct.ones(2)[::-1]
    torch.nn.functional.batch_norm(
        torch.tensor([[1.0, 2], [3, 6]]), means, variances, training=True, momentum=1
    )
    assert (means.tolist(), variances.tolist()) == ([2, 4], [2, 8])


def test_pytorch_cannot_reshape_in_place():
    with pytest.raises(TypeError, match="shape in place"):
        torch.as_strided_(ct.ones(4), (2, 2), (2, 1))


def test_pytorch_finds_tensors_in_any_tuple():
    assert torch.cat(ct.tensor([[1, 5], [7, 2]]).max(1)).tolist() == [5, 7, 1, 0]


SEEDED_AT_THE_TOP = """
import torch, ctensor as ct
ct.manual_seed(0)
TABLE = ct.rand(1).item()

def draw(_):
    return TABLE, ct.rand(1).item()

if __name__ == "__main__":
    options = {"num_workers": 2, "collate_fn": draw, "multiprocessing_context": "spawn"}
    loader = torch.utils.data.DataLoader(range(2), **options)
    tables, drawn = zip(*loader, draw(0))
    assert (len(set(tables)), len(set(drawn))) == (1, 3), (tables, drawn)
"""


def test_spawned_workers_repeat_the_top_of_the_script_and_then_draw_their_own_numbers(tmp_path):
    (tmp_path / "train.py").write_text(SEEDED_AT_THE_TOP)
    subprocess.run([sys.executable, tmp_path / "train.py"], check=True)


OPERATIONS = {
    "in place": lambda t, states: operator.imul(t, states),
    "a method": lambda t, states: t.mul(states),
    "where": lambda t, states: ct.where(t > 0, t, states),
    "assignment": lambda t, states: t.__setitem__(0, states[0]),
    "a scalar": lambda t, states: t.fill_(states.sum()),
    "a later row": lambda t, states: t.copy_([states.detach()[0], states[0]]),
    "a number in a list": lambda t, states: t.copy_([[0.0, 0.0], [1.0, states[1, 1]]]),
    "stack": lambda t, states: ct.stack(list(states)),
    "cat": lambda t, states: ct.cat([states, states]),
    "cat beside a tensor": lambda t, states: ct.cat([t, states], 1),
    "pad_sequence": lambda t, states: ct.nn.utils.rnn.pad_sequence(list(states)),
    "with_values": lambda t, states: ct.batch([[1, 2], [3]]).with_values(states),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_that_would_lose_the_gradient_is_refused(name):
    states, tensor = torch.full((2, 2), 2.0, requires_grad=True), ct.ones(2, 2)
    with pytest.raises(TypeError, match=r"detach\(\)"):
        OPERATIONS[name](tensor, states)
    assert tensor.tolist() == [[1, 1], [1, 1]]
    OPERATIONS[name](tensor, states.detach())


def test_constructors_copy_a_tracked_tensor_and_so_does_all_else_where_nothing_is_tracked():
    states = torch.full((1, 2), 2.0, requires_grad=True)
    for construct in ct.tensor, ct.as_tensor, ct.ones(1).new_tensor, ct.ragged, lambda x: ct.batch(x).values:
        assert construct(states).tolist() == construct(list(states)).tolist() == [[2, 2]]
    with torch.no_grad():
        assert ct.ones(2).mul(states).tolist() == [[2, 2]]
