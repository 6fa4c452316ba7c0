"""The Java snippets of the manual run, and no public signature disappears."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[3]
SNAPSHOT = Path(__file__).with_name("public_api.txt")
API_CLASS = r"org/ctensor/[\w$]+\.class"
PACKAGES = [
    "org.ctensor",
    "java.awt.image",
    "java.nio",
    "java.nio.file",
    "java.util",
    "java.util.concurrent",
    "java.util.stream",
]


def test_every_snippet_runs(jdk, tmp_path):
    pages = [*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    snippets = re.findall(r"^```java\n(.*?)^```", text, re.M | re.S)
    assert snippets
    bodies = [re.sub(r"^import .*$", "", snippet, flags=re.M) for snippet in snippets]
    # A snippet that is a whole program becomes a local class, whose main method is then called.
    blocks = [
        re.sub(r"^public (class (\w+).*)", r"\1 \2.main(arguments);", body, flags=re.M | re.S)
        for body in bodies
    ]
    source = tmp_path / "Snippets.java"
    source.write_text(
        "".join(f"import {package}.*;\n" for package in PACKAGES)
        + "class Snippets { public static void main(String[] arguments) throws Exception {\n"
        + "".join(f"{{\n{block}\n}}\n" for block in blocks)
        + "}}",
        encoding="utf-8",
    )
    status, output = jdk.run("-ea", source)
    assert status == 0, output
    promised = re.findall(r"// prints (.*)", "".join(snippets))
    assert [line for line in promised if line not in output.splitlines()] == []


def public_signatures(jdk):
    with zipfile.ZipFile(jdk.jar) as jar:
        names = [name.removesuffix(".class") for name in jar.namelist() if re.fullmatch(API_CLASS, name)]
    listing = subprocess.check_output([jdk.tool("javap"), "-public", "-cp", jdk.jar, *names], text=True)
    listing = re.sub(r"\b(org\.ctensor|java\.[a-z.]+)\.(?=[A-Z])", "", listing)
    return {
        f"{name}: {member}"
        for name, members in re.findall(r"^public [a-z ]*class ([\w$]+).*\{\n((?: .*\n)*)", listing, re.M)
        for member in ["class", *re.findall(r"public (?:final )?(.*);", members.replace("...", "[]"))]
    }


def test_no_public_signature_is_removed(jdk):
    current = public_signatures(jdk)
    if os.environ.get("RECORD_SNAPSHOT"):
        SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(current)), encoding="utf-8")
    recorded = set(SNAPSHOT.read_text(encoding="utf-8").splitlines())
    assert recorded
    assert sorted(recorded - current) == [], "if that is meant, give the upgrade step and run `make snapshot`"
