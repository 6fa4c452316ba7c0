"""What the sweep times. Each public name needs a call here, or a reason in UNTIMED.

A call is Python text, over the names of sweep_inputs.py. It times the function or method that it calls last.
"""

import re
from typing import NamedTuple


class Call(NamedTuple):
    own: str
    peer: str | None  # PyTorch's way to the same result
    compared: bool = True


def lines(text: str) -> list[str]:
    return [call.strip() for call in text.replace("\n", ";").split(";") if call.strip()]


# Elementwise operations, by their operands. Each is timed in place as well, where it has that form.
ELEMENTWISE = {
    ("x", ""): "abs ceil cos erf exp floor neg nan_to_num relu round sigmoid sign sin square tanh trunc",
    ("p", ""): "log log10 log1p log2 reciprocal rsqrt sqrt",
    ("x", "y"): "add clamp_max clamp_min eq ge gt le lt mul ne sub",
    ("x", "p"): "div floor_divide fmod remainder true_divide",
    ("p", "y"): "pow",
    ("x", "-1, 1"): "clamp",
    ("x", "y, 0.3"): "lerp",
    ("x", "b, 0"): "masked_fill",
    ("i", "j"): "bitwise_and bitwise_or bitwise_xor",
    ("i", ""): "bitwise_not",
    ("b", "c"): "logical_and logical_or logical_xor",
    ("b", ""): "logical_not",
}
SCRATCH = {"x": "z", "p": "z", "i": "k", "b": "d"}

ALSO_ON_ROWS = """
x.isnan(); x.isinf(); x.isfinite(); x.isclose(y); x.allclose(x); x.equal(x.clone())
x.maximum(y); x.minimum(y); x.where(b, y); x.clone(); z.copy_(x); z.fill_(2); z.zero_(); x.to(m.float64)
x.detach(); x.contiguous(); x.bool(); i.byte(); i.char(); i.short(); x.int(); x.long(); x.half()
x.bfloat16(); i.float(); x.double()
"""

# Both libraries spell these alike.
SHARED = """
x + y; x * 2; x / row; 1 - x; i // 7; i % 7; i << 2; x > 0; ~b; x16 + x16; p ** 2.5; x ** 2; 2 ** x; i ** 2
m.where(b, x, y); F.relu(x)

m.zeros(n, w); m.ones(n, w); m.full((n, w), 2.0); m.arange(n * w); m.linspace(0, 1, n * w); m.eye(n, w)
m.zeros_like(x); m.ones_like(x); m.full_like(x, 2); x.new_zeros(n, w); x.new_ones(n, w); x.new_full((n, w), 2)
x.type_as(i); x.T.contiguous()

m.tensor(tuples); m.tensor(scalars); m.tensor(range(n * w)); m.tensor(lists, dtype=m.float64)
m.tensor(lists); m.tensor(array); m.as_tensor(array); m.from_numpy(array); m.from_dlpack(array)
m.frombuffer(raw, dtype=m.float32); x.new_tensor(lists); x.numpy(); x[: len(lists)].tolist(); scalar.item()

v.view(n, w); v.view_as(x); x.reshape(w, n); v.reshape_as(x); x.flatten(); x.ravel(); v.unflatten(0, (n, w))
x[None].squeeze(); x.unsqueeze(1); x.permute(1, 0); x.transpose(0, 1); x.t(); x.T; x.mT; x.movedim(0, 1)
row.expand(n, w); row.expand_as(x); row.broadcast_to((n, w)); m.broadcast_tensors(x, row); x.diagonal()
v.as_strided((n, 2), (w, 1)); v.unfold(0, 8, 4); x.narrow(1, 2, 4); x.select(1, 2); x[1:, ::2]; x[3]
x.split(4, 1); x.split_with_sizes([3, w - 3], 1); x.chunk(4); x.tensor_split(3); x.unbind(1)
m.meshgrid(column, row, indexing="ij"); x[None].squeeze_(); x[:].unsqueeze_(0); x[:].t_()
x[:].transpose_(0, 1); v[:].as_strided_((n, 2), (w, 1))

m.cat([x, y]); m.cat([x, y], 1); m.stack([x, y]); m.stack(tensors); m.hstack([x, y]); m.vstack([x, y])
x.flip(1); x.roll(3, 1); x.repeat(2, 1); x.tile(1, 2); x.repeat_interleave(2, 1); F.pad(x, (1, 2))
x.repeat_interleave(counts, 0); square.tril(); square.triu(); z.tril_(); z.triu_(); square.diag()
square[0].diag()

x[rows]; x[b]; x[rows, classes]; x[:, shuffled_columns[0]]; z[shuffled_rows] = x; z[b] = 0; z[3] = row
x.index_select(0, rows); x.gather(1, columns); x.take(places); x.take_along_dim(columns, 1)
x.index_put((shuffled_rows,), y); z.index_put_((shuffled_rows,), y); x.put(places, v); z.put_(places, v)
x.index_add(0, rows, y); z.copy_(x).index_add_(0, rows, y)
x.index_fill(0, rows, 1); z.index_fill_(0, rows, 1)
x.index_copy(0, shuffled_rows, y); z.index_copy_(0, shuffled_rows, y)
x.scatter(1, shuffled_columns, y); z.scatter_(1, shuffled_columns, y)
x.scatter_add(1, columns, y); z.copy_(x).scatter_add_(1, columns, y)
x.scatter_reduce(1, columns, y, "amax"); x.scatter_reduce(1, columns, y, "mean", include_self=False)
z.copy_(x).scatter_reduce_(1, columns, y, "sum"); F.one_hot(classes, w)
x.masked_select(b); x.masked_scatter(b, y); z.masked_scatter_(b, y); b.nonzero(); b.argwhere()

x.sum(); x.sum(0); x.sum(1); i.sum(1); x.mean(1); near_one.prod(1); x.std(1); x.var(0); x.logsumexp(1)
x.amax(1); x.amin(0); x.max(); x.max(1); x.min(0); x.argmax(1); x.argmin(); b.any(1); b.all(0)
x.count_nonzero(); holed.nansum(); holed.nansum(1); holed.nanmean(1); x.norm(); x.norm(1, 1); x.norm(dim=1)
x.median(); x.median(1); x.quantile(0.3); x.quantile(0.9, 1); F.normalize(x); F.cosine_similarity(x, y)
x.cumsum(1); x.cumsum(0); z.copy_(x).cumsum_(1); near_one.cumprod(1); near_one.cumprod(0); x.diff()
z.copy_(near_one).cumprod_(1); x.softmax(1); x.softmax(0); x.log_softmax(1)
x.sort(stable=True); v.sort(stable=True); x.argsort(stable=True); x.topk(5).values; ids.unique()
ids.unique(return_inverse=True, return_counts=True); v.unique(); ids.bincount(); ids.bincount(v)
m.isin(i, few_ids); m.isin(ids, ids[::7]); m.searchsorted(edges, v); m.searchsorted(ordered, y)
m.bucketize(v, edges[:10]); (ids // 4).unique_consecutive(return_counts=True)

m.linalg.norm(x, 1); m.linalg.norm(x, dim=1); m.linalg.vector_norm(x); m.linalg.vector_norm(x, 3, 1)
F.cross_entropy(x, classes); m.unravel_index(places, (n, w)); F.embedding(i[:, :4], table)
F.embedding_bag(i, table)

square @ other; square.matmul(other); square.mm(other); square16 @ square16; matrices.bmm(matrices); x.mv(row)
v.dot(v); column.outer(row); square.addmm(square, other); square.clone().addmm_(square, other)
m.einsum("ij,ij->i", x, y); m.einsum("ij,kj->ik", square, other); m.einsum("bij,bjk->bik", matrices, matrices)
m.cdist(points, points + 1); m.cdist(points, points + 1, 1)
F.interpolate(planes, scale_factor=2); F.interpolate(planes, scale_factor=1.5, mode="bilinear")
"""
# As above, but their values differ from run to run.
UNSPECIFIED = """
m.empty(n, w); m.empty_like(x); x.new_empty(n, w); m.rand(n, w); m.randn(n, w); m.rand_like(x)
m.randn_like(x); m.randint(100, (n, w)); m.randperm(n * w); m.normal(x, p); p.bernoulli(); z.bernoulli_(0.3)
z.normal_(); z.uniform_(); p.multinomial(1); p.multinomial(4); m.manual_seed(1)
"""
# What PyTorch lacks, and after the arrow what one would write there. These results are compared.
SPELLED_OTHERWISE = """
x.pick(classes, 1) -> x.gather(1, classes[:, None]); x.slice(1, 2, 6) -> x[:, 2:6]
x.index(rows) -> x[rows]; r.values -> v[:]
r.sum() -> m.segment_reduce(v, "sum", offsets=offsets)
r.mean() -> m.segment_reduce(v, "mean", offsets=offsets)
r.amax() -> m.segment_reduce(v, "max", offsets=offsets)
r.amin() -> m.segment_reduce(v, "min", offsets=offsets)
r.last() -> v[offsets[1:] - 1]; r.lengths -> offsets.diff()
r.positions() -> m.arange(n * w) - offsets[:-1].repeat_interleave(lengths)
m.pad_sequence(pieces, True) -> m.nn.utils.rnn.pad_sequence(pieces, True)
m.batch(pieces).values -> m.nn.utils.rnn.pad_sequence(pieces, True)
m.tensor(packed) -> m.frombuffer(packed, dtype=m.float32).clone()
m.tensor(series) -> m.tensor(series.to_numpy()); m.tensor(frame) -> m.tensor(frame.to_numpy()).contiguous()
m.ragged(arrow).values -> m.tensor(arrow.values.to_numpy())
r.row_ids() -> m.repeat_interleave(lengths)
F.embedding_bag(ri, table) -> F.embedding_bag(i.ravel(), table, offsets[:-1])
m.tensor(arrays) -> m.from_numpy(np.stack(arrays))
"""
# These are timed beside the nearest thing in PyTorch, or alone.
OWN = """
m.batch(uneven) -> m.nn.utils.rnn.pad_sequence([m.tensor(each) for each in uneven], True)
m.ragged(pieces) -> m.cat(pieces); m.ragged(uneven) -> m.cat([m.tensor(each) for each in uneven])
m.collate(samples) -> m.tensor([each["x"] for each in samples]), m.tensor([each["y"] for each in samples])
m.save(x, folder / "x.npy") -> m.save(x, folder / "x.pt"); m.load(folder / "x.npy") -> m.load(folder / "x.pt")
m.Ragged(v, offsets); m.windows(r, 8); m.pack(r, longest); m.buckets(lengths, 4 * longest); x.to_torch()
m.batch(with_gaps, null_value=0); m.group_by(ids, v); m.Ragged.from_lengths(v, lengths)
m.Dataset({"x": r})[rows]; m.Dataset({"x": r}); m.collate(texts, pack=longest, causal=True, square_mask=False)
m.load(folder / "x.npy", mmap=True)
m.save({"r": r}, folder / "r.safetensors"); m.load(folder / "r.safetensors")
rb.all(); rb.any(); r.argmax(); r.argmin(); r.max(1); r.min(1); r.prod(); r.std(); r.var(); r.logsumexp()
r.sort(); r.argsort(); r.topk(5); r.cumsum(); r.cumprod(); r.diff(); r.flip(); r.softmax(); r.log_softmax()
r.gather(1, within); r.scatter(1, within, ry); rz.scatter_(1, within, ry); r.index_put((rb,), scalar)
rz.index_put_((rb,), scalar); r.unsqueeze(-1).squeeze(-1); r.unsqueeze(-1); r[:, -5:]; r[rb]; m.cat([r, r], 1)
r * column[:, None]; table[ri]; pk[:1].mask(causal=True); pk.cu_seqlens(); pk.to_torch()
m.batch_images(pixels, (16, 16)); m.parse_index("1:, ::2"); m.from_blob(flat_array, (w, n))
r[rows]; r.to_batch(); r.with_values(v); r[: len(lists)].tolist(); r.to_torch()
bt[rows]; bt.mask(); bt.sum(); bt.mean(); bt.amax(); bt.amin(); bt.last(); bt.unpad(); bt.to_ragged()
bt.with_values(bt.values); bt.to_torch()
pk.positions; pk.segments; pk.unpack(); pk.with_values(pk.values)
"""
UNTIMED = {
    "reads a field": """Tensor.cpu Tensor.cuda Tensor.data_ptr Tensor.dim Tensor.element_size
        Tensor.get_device Tensor.is_complex Tensor.is_contiguous Tensor.is_floating_point Tensor.is_signed
        Tensor.ndimension Tensor.nelement Tensor.numel Tensor.requires_grad_ Tensor.size Tensor.storage_offset
        Tensor.stride Ragged.numel Dataset.keys is_tensor get_num_threads""",
    "touches no elements": """can_cast promote_types result_type set_num_threads device dtype finfo iinfo Size
        ValuesIndices register_source Generator ShapeError RaggedError""",
    "is made by another call": "Tensor() Batch() Pack() Buckets",
    "has rows in `make bench`, since it needs a host": "interop",
    "is what pickle calls": "pickling",
}


def elementwise() -> list[str]:
    return [
        call
        for (first, rest), names in ELEMENTWISE.items()
        for name in names.split()
        for call in (f"{first}.{name}({rest})", f"{SCRATCH[first]}.copy_({first}).{name}_({rest})")
    ]


def on_rows(call: str) -> Call:
    """An elementwise call on the same values, cut into ragged rows."""
    return Call(re.sub(r"\b([xyzpijkbcd])\b", r"r\1", call), call)


def pairs(text: str, compared: bool) -> list[Call]:
    sides = [call.partition(" -> ") for call in lines(text)]
    return [Call(own, peer or None, compared) for own, _, peer in sides]


def tables() -> dict[str, list[Call]]:
    return {
        "H. Python, beside the same call in PyTorch": [
            *(Call(call, call) for call in elementwise() + lines(ALSO_ON_ROWS + SHARED)),
            *(Call(call, call, False) for call in lines(UNSPECIFIED)),
        ],
        "H. Python, calls that PyTorch lacks": [
            *map(on_rows, elementwise() + lines(ALSO_ON_ROWS)),
            *pairs(SPELLED_OTHERWISE, True),
            *pairs(OWN, False),
        ],
    }
