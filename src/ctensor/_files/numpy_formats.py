"""The bytes of .npy and .npz files."""

from __future__ import annotations

import re

from ctensor._files.elements import UINT8, Reader, Unsupported, require, write_elements
from ctensor._runtime.dtypes import BY_NAME
from ctensor._runtime.wording import literal, parameter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from ctensor._runtime.dtypes import dtype as DType
    from ctensor._typing import Tensor

NPY_MAGIC = b"\x93NUMPY"
ALIGNMENT = 64  # of the elements in the file
LONGEST_HEADER = 1 << 20
KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
# The header is a Python dict with three keys. Python's own parser leaves reference cycles, and recurses.
ENTRY = re.compile(
    r"""\s*+u?(['"])(\w++)\1\s*+:\s*+(u?'[^']*+'|u?"[^"]*+"|True|False|\([^()]*+\))\s*+(?:,|\Z)"""
)
SHAPE = re.compile(r"\(\s*+(?:\d{1,19}+L?\s*+(?:,\s*+|(?=\)))){0,32}+\)")  # Python 2 wrote 3L


def _description_of(dtype: DType) -> str:
    kind = str(dtype).removeprefix("ctensor.")[0]
    return f"{'<' if dtype.itemsize > 1 else '|'}{kind}{dtype.itemsize}"


def write_npy(file: IO[bytes], tensor: Tensor) -> None:
    if tensor.dtype is BY_NAME["bfloat16"]:
        raise TypeError("NumPy's files cannot hold bfloat16; save to .safetensors, or cast to float32")
    tensor = tensor.detach()
    header = repr(
        {"descr": _description_of(tensor.dtype), "fortran_order": False, "shape": tuple(tensor.shape)}
    )
    header += " " * (-(len(NPY_MAGIC) + 4 + len(header) + 1) % ALIGNMENT) + "\n"
    file.write(NPY_MAGIC + b"\1\0" + len(header).to_bytes(2, "little") + header.encode())
    write_elements(file, tensor)


def _read_header(reader: Reader, what: str) -> dict[str, str]:
    require(reader.read(len(NPY_MAGIC)) == NPY_MAGIC, "it does not start as one")
    major, _ = reader.read(2)
    require(major in (1, 2, 3), f"its version is {major}")
    length = reader.read_integer(2 if major == 1 else 4)
    require(length <= LONGEST_HEADER, f"its header has {length} bytes")
    text = reader.read(length).decode("latin-1").strip()
    if re.search(r"""descr['"]\s*+:\s*+\[\s*+\(""", text):
        raise Unsupported(what + " holds records, which a tensor cannot; save each field as an array")
    body, entries, end = text[1:-1].strip(), {}, 0
    while entry := ENTRY.match(body, end):
        entries[entry[2]], end = entry[3], entry.end()
    is_whole = text[:1] + text[-1:] == "{}" and end == len(body)
    require(is_whole and entries.keys() == {"descr", "fortran_order", "shape"}, "its header is malformed")
    require(entries["fortran_order"] in ("True", "False"), "its header has no order")
    require(bool(SHAPE.fullmatch(entries["shape"])), "its header has no shape of up to 32 axes")
    return entries


def _dtype_for(description: str, what: str) -> DType:
    name = description.lstrip("<>|=").replace("?", "b1")
    if name[:1] in KINDS and name[1:].isdecimal():
        name = "bool" if name == "b1" else f"{KINDS[name[0]]}{8 * int(name[1:])}"
    if name not in BY_NAME or name == "bfloat16":
        raise Unsupported(
            what + f" is of dtype {'object' if name == 'O' else name}, which a tensor cannot hold"
        )
    return BY_NAME[name]


def read_npy(reader: Reader, what: str = "its array") -> Tensor:
    header = _read_header(reader, what)
    description = header["descr"].removeprefix("u")[1:-1]
    dtype, by_columns = _dtype_for(description, what), header["fortran_order"] == "True"
    shape = list(map(int, re.findall(r"\d+", header["shape"])))
    tensor = reader.read_tensor(shape[::-1] if by_columns else shape, dtype)
    if description.startswith(">") and tensor.numel():
        swapped = tensor.view(-1, 1).view(UINT8).flip(1).contiguous()
        tensor = reader.adopt(swapped.view(dtype).view(tensor.shape))
    if by_columns:
        tensor = tensor.permute(tuple(reversed(range(len(shape)))))
    return tensor.contiguous() if reader.mapped is None else tensor


def write_npz(file: IO[bytes], tensors: dict[str, Tensor]) -> None:
    from zipfile import ZipFile, ZipInfo

    with ZipFile(file, "w") as archive:
        for key, tensor in tensors.items():
            if "\0" in key or len(key.encode()) > 65_000:
                raise ValueError("a .npz file cannot hold the name " + literal(key))
            entry = ZipInfo()
            entry.filename = f"{key}.npy"  # on Windows, the constructor would turn backslashes round
            with archive.open(entry, "w", force_zip64=True) as member:
                write_npy(member, tensor)


def read_npz(reader: Reader, max_bytes: int | None) -> dict[str, Tensor]:
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    tensors = {}
    limit = max(256 << 20, 100 * reader.size) if max_bytes is None else max_bytes
    with ZipFile(reader.file) as archive:
        entries = archive.infolist()
        # With zeros at its end, an archive reads as an empty one that follows other data.
        first = min((entry.header_offset for entry in entries), default=archive.start_dir)
        require(first == 0, "the list of its arrays is damaged")
        if (total := sum(entry.file_size for entry in entries)) > limit:
            raise Unsupported(
                f"it would inflate to {total} bytes, past the limit of {limit}; if you trust it, pass "
                + parameter("max_bytes")
            )
        for entry in entries:
            key = entry.orig_filename.removesuffix(".npy")
            require(key not in tensors, f"it has {key!r} twice")
            if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate without a bound
                raise Unsupported(literal(key) + " is compressed in a way that NumPy does not write")
            with archive.open(entry) as member:
                tensors[key] = read_npy(Reader(member, entry.file_size), literal(key))
                require(not member.read(1), f"{key!r} is longer than its shape")  # the end checks the CRC
    return tensors
