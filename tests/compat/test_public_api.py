"""No public name, signature or part of the C table goes away.

`make snapshot` records today's. Run it after adding some, or after a change that all callers survive.
"""

import re
from pathlib import Path

import pytest

from generate.public import public_members, spell

pytestmark = pytest.mark.once

HERE = Path(__file__).resolve().parent


def python_names():
    return (spell(path, member) for path, member in public_members())


def c_names():
    """The header's constants and types, and each member of a struct with its position."""
    header = (HERE.parents[1] / "interop/include/ctensor.h").read_text()
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    yield from re.findall(r"CT_\w+ = \d+|#define CT_(?!TABLE_VERSION).*|typedef [^{;]*;", header)
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\n\} \1;", header, re.DOTALL):
        for position, member in enumerate(body.split(";")[:-1]):
            yield f"{name} {position:02}: {' '.join(member.split())}"


SNAPSHOTS = {HERE / "public_api/python.txt": python_names, HERE / "public_api/c.txt": c_names}


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_nothing_public_is_gone(snapshot):
    recorded = set(snapshot.read_text().splitlines())
    assert recorded
    assert sorted(recorded - set(SNAPSHOTS[snapshot]())) == []


if __name__ == "__main__":
    for snapshot, names in SNAPSHOTS.items():
        snapshot.write_text("".join(f"{name}\n" for name in sorted(set(names()))))
