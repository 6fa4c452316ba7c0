"""Writes the NuGet package, around the assembly that has been built."""

from pathlib import Path

from .archives import files_below, write_zip
from .runtime import LICENCES, PACK

NUSPEC = """\
<?xml version="1.0" encoding="utf-8"?>
<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
  <metadata>
    <id>CTensor</id>
    <version>{version}</version>
    <authors>ctensor</authors>
    <license type="file">LICENSE.txt</license>
    <licenseUrl>https://aka.ms/deprecateLicenseUrl</licenseUrl>
    <description>Jagged C# data as batched tensors, at close to memory speed.</description>
    <dependencies>
      <group targetFramework="net8.0" />
    </dependencies>
  </metadata>
</package>
"""
RELATIONSHIPS = """\
<?xml version="1.0" encoding="utf-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  <Relationship Type="http://schemas.microsoft.com/packaging/2010/07/manifest"
    Target="/CTensor.nuspec" Id="R1" />
</Relationships>
"""
CONTENT_TYPES = """\
<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml" />
{parts}</Types>
"""


def write(feed: Path, root: Path, version: str, assembly: Path, runtimes: list[Path]) -> None:
    members: dict[str, Path | str] = {
        "CTensor.nuspec": NUSPEC.format(version=version),
        "LICENSE.txt": root / "LICENSE",
        "lib/net8.0/CTensor.dll": assembly,
        "lib/net8.0/CTensor.xml": assembly.with_suffix(".xml"),
    }
    for runtime in runtimes:
        members[f"runtimes/{runtime.name}/native/ctensor-{PACK}"] = runtime / PACK
        members |= files_below(runtime / LICENCES, f"licenses/{runtime.name}/")
    parts = "".join(
        f'  <Override PartName="/{name}" ContentType="application/octet" />\n' for name in members
    )
    members |= {"_rels/.rels": RELATIONSHIPS, "[Content_Types].xml": CONTENT_TYPES.format(parts=parts)}
    for old in feed.glob("CTensor.*.nupkg"):
        old.unlink()
    write_zip(feed / f"CTensor.{version}.nupkg", members)
