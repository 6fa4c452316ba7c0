"""What the manual quotes from an example is in that example, which `make examples-java` runs."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[3]


def test_an_excerpt_is_in_its_file():
    page = (ROOT / "docs/java-models.md").read_text(encoding="utf-8")
    excerpts = re.findall(r'^```java title="(.*?)"\n(.*?)^```', page, re.M | re.S)
    assert excerpts
    for path, excerpt in excerpts:
        assert " ".join(excerpt.split()) in " ".join((ROOT / path).read_text(encoding="utf-8").split())
