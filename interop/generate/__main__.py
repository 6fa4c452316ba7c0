"""Brings the generated files up to date, or with --check fails if they are not.

Each emitter has `files(operations)`, which gives the text of its files by their paths in the checkout.
"""

import argparse
import importlib
import sys
from pathlib import Path

from generate.description import operations

ROOT = Path(__file__).resolve().parents[2]
EMITTERS = ["reference", "java", "csharp"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m generate", description=__doc__)
    parser.add_argument("emitters", nargs="*", default=EMITTERS, help=f"some of {', '.join(EMITTERS)}")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    stale, written = {}, set()
    for emitter in options.emitters:
        for name, text in importlib.import_module(f"generate.{emitter}").files(operations()).items():
            path = ROOT / name
            written.add(path)
            if not path.exists() or path.read_text(encoding="utf-8") != text:
                stale[path] = text
    folders = {path.parent for path in written if path.parent.name.lower() == "generated"}
    orphans = {path for folder in folders for path in folder.iterdir()} - written
    if options.check and (stale or orphans):
        sys.exit("\n".join(["These files are stale; run `make generate`:", *map(str, [*stale, *orphans])]))
    for path in orphans:
        path.unlink()
    for path, text in stale.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
