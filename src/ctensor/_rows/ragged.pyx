"""`ctensor.Ragged`: uneven rows without padding."""

cimport cython
from cpython.object cimport PyTypeObject
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from ctensor._engine.vectors cimport new_vector
from ctensor._pack.offsets cimport Chunk, join_padded, join_ragged, ragged_chunk
from ctensor._pack.padding cimport Padding, code_for_out
from ctensor._pack.ragged cimport Offsets, checked_offsets, nest, new_ragged, read_rows
from ctensor._pack.sources cimport to_tensor
from ctensor._rows.segments cimport segments_of
from ctensor._runtime.dtypes cimport promote
from ctensor._runtime.elements cimport INT64, NO_CODE
from ctensor._runtime.layout cimport View, as_integer
from ctensor._runtime.tensor cimport TensorBase

from ctensor._pack.ragged import set_public_type
from ctensor._pack.sources import as_tensor
from ctensor._rows.segments import choose_rows, segments_from
from ctensor._runtime.errors import ShapeError
from ctensor._runtime.wording import type_of


cdef TensorBase _copy_of_offsets(Ragged rows):
    cdef View view
    cdef Offsets offsets = read_rows(rows, &view)
    cdef TensorBase copy = new_vector(offsets.count + 1, INT64)
    memcpy(copy.data, offsets.data, (offsets.count + 1) * sizeof(int64_t))
    return copy


@cython.no_gc
cdef class Ragged(RaggedBase):
    """Ragged(values, offsets)\n--\n
    Rows of different lengths, end to end: row `i` is `values[offsets[i]:offsets[i + 1]]`.

    The constructor shares the values where it can. Offsets rise from 0 to `len(values)`.
    `rows[2]` is a view of one row. A slice, row numbers or a mask give a Ragged.

    >>> rows = ct.Ragged([1, 2, 3, 4], [0, 3, 3, 4])
    >>> rows[rows.lengths > 0].tolist()
    [[1, 2, 3], [4]]
    """

    def __init__(self, values, offsets):
        cdef TensorBase joined = as_tensor(values)
        cdef Offsets fences = checked_offsets(joined, as_tensor(offsets), False)
        with cython.critical_section(self):
            if self.joined is not None:
                raise TypeError("a Ragged cannot be given other values and offsets")
            self.joined, self.fences = joined, fences

    @property
    def values(self):
        """All rows, joined along their first axis."""
        return self.joined

    @property
    def offsets(self):
        """Where each row starts in `values`, and where the last one ends, as int64."""
        return _copy_of_offsets(self)

    @property
    def lengths(self):
        """The length of each row, as a new int64 tensor."""
        return self.offsets.diff()

    @property
    def dtype(self):
        """The dtype of the values."""
        return self.joined.dtype

    def positions(self):
        """Beside each item of `values`, its position in its row, as int64.

        >>> ct.ragged([[7, 8, 9], [5]]).positions().tolist()
        [0, 1, 2, 0]
        """
        return segments_of(self).number(False, 0)

    def with_values(self, values):
        """The same rows over other values, with as many items. They are shared where they can be."""
        values = to_tensor(values, NO_CODE)
        if values.shape[:1] != self.joined.shape[:1]:
            raise ShapeError(
                f"values of shape {tuple(values.shape)} do not fit rows of {len(self.joined)} items in all"
            )
        return new_ragged(values, self.fences)

    def sum(self):
        """The sum of each row; 0 for an empty one."""
        return segments_of(self).reduce("sum")

    def mean(self):
        """The mean of each row; NaN for an empty one."""
        return segments_of(self).reduce("mean")

    def amax(self):
        """The highest item of each row. An empty row is an error."""
        return segments_of(self).reduce("amax")

    def amin(self):
        """The lowest item of each row. An empty row is an error."""
        return segments_of(self).reduce("amin")

    def last(self):
        """The last item of each row. An empty row is an error."""
        return segments_of(self).reduce("last")

    def to_batch(
        self, pad_value=0, length=None, multiple_of=1, side="right", truncate=None, out=None, *,
        max_length=None, dim=None,
    ):
        """Pad the rows, with the options of `ctensor.batch`."""
        cdef Padding padding = Padding(pad_value, length, max_length, multiple_of, side, truncate, dim, out)
        return join_padded([ragged_chunk(self)], code_for_out(NO_CODE, padding), padding)

    def to_torch(self, device=None):
        """A PyTorch nested tensor of jagged layout. On the CPU it shares the values."""
        import torch

        values, offsets = self._checked_parts()
        shortest, longest = _extremes(offsets)
        return torch.nested.nested_tensor_from_jagged(
            values.to_torch(device), offsets.to_torch(device), min_seqlen=shortest, max_seqlen=longest
        )

    def tolist(self):
        """The rows as nested Python lists."""
        return [row.tolist() for row in self]

    def __len__(self):
        return self.fences.count

    def __getitem__(self, rows):
        cdef Py_ssize_t count = len(self)
        fences = self.offsets
        if type(rows) is int:
            if not -count <= rows < count:
                raise IndexError(f"row {rows} is out of range for {count} rows")
            rows = rows + count if rows < 0 else rows
            return self.joined[fences[rows].item() : fences[rows + 1].item()]
        if isinstance(rows, slice) and rows.indices(count)[2] == 1:
            first, end, _ = rows.indices(count)
            offsets = fences[first : max(first, end) + 1]
            return Ragged(self.joined[offsets[0].item() : offsets[-1].item()], offsets - offsets[0])
        begins, ends = choose_rows(fences[:-1], rows), choose_rows(fences[1:], rows)
        if begins.ndim == 0:
            return self.joined[begins.item() : ends.item()]
        return segments_from(self.joined, begins, ends).gather()

    def __iter__(self):
        offsets = self.offsets.tolist()
        return map(self.joined.__getitem__, map(slice, offsets, offsets[1:]))

    def __repr__(self):
        from ctensor._rows.pictures import share_of_padding

        shape = ", ".join(map(str, (len(self), "*", *self.joined.shape[1:])))
        share = share_of_padding(len(self.joined), len(self) * _extremes(self.offsets)[1])
        return f"Ragged(shape=({shape}), dtype={self.dtype}, offsets={self.offsets}, padding_as_batch={share})"

    def _repr_html_(self):
        from ctensor._rows.pictures import MOST_ROWS, picture

        lines = [[(0, length)] for length in self[:MOST_ROWS].lengths.tolist()]
        return picture(repr(self), lines, len(self), _extremes(self.offsets)[1], shows_padding=False)

    def __arrow_c_array__(self, requested_schema=None):
        from ctensor._exchange.arrow_export import export_tensor

        return export_tensor(*self._checked_parts(), requested_schema)

    def __reduce__(self):
        from ctensor.pickling import ragged_v1

        return ragged_v1, (self.joined, self.offsets)

    @staticmethod
    def _cat(parts, dim, out):
        return cat_rows(parts, dim, out)

    def _checked_parts(self):
        """For a library that trusts offsets: a copy of them that no one can change any more."""
        values, offsets = self.joined.detach(), self.offsets
        return values.requires_grad_(self.joined.requires_grad), offsets


(<PyTypeObject*>Ragged).tp_name = "ctensor.Ragged"
set_public_type(Ragged)


cdef tuple _extremes(offsets):
    """The lengths of the shortest and of the longest row."""
    lengths = offsets[1:] - offsets[:-1]
    return (lengths.amin().item(), lengths.amax().item()) if len(lengths) else (0, 0)


cdef RaggedBase cat_rows(object parts, object dim, object out):
    """The rows of all parts. A part with no items has no say in their dtype and shape."""
    cdef list chunks = []
    cdef Chunk chunk
    cdef int64_t rows = 0
    cdef int code = NO_CODE
    if as_integer(dim, "dim") != 0 or out is not None:
        raise ValueError("ragged rows are joined along dim 0, and without out")
    parts = tuple(parts)
    for place, part in enumerate(parts):
        if not isinstance(part, Ragged):
            raise TypeError(f"tensors[0] is a Ragged, but tensors[{place}] is of type " + type_of(part))
    leader = next((place for place, part in enumerate(parts) if len(part.values)), 0)
    item_shape = tuple(parts[leader].values.shape[1:])
    for place, part in enumerate(parts):
        if place != leader and len(part.values) == 0:
            part = part.with_values(parts[leader].values[:0])
        chunk = ragged_chunk(part)
        if chunk.elements.shape[1:] != item_shape:
            raise ShapeError(
                f"the items of tensors[{place}] have shape {tuple(chunk.elements.shape[1:])}, but those of "
                f"tensors[{leader}] have shape {item_shape}"
            )
        code = chunk.elements.code if code == NO_CODE else promote(code, chunk.elements.code)
        chunk.first_row, rows = rows, rows + chunk.axes[0].longest
        chunks.append(chunk)
    values, offsets = join_ragged(chunks, code)
    return nest(values, offsets)
