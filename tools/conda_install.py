"""Installs conda-forge packages into a folder, on a machine that has no conda tool."""

import asyncio
import sys

import rattler


async def main(prefix: str, platform_name: str, *packages: str) -> None:
    """An empty `platform_name` means this machine's."""
    platform = rattler.Platform(platform_name) if platform_name else rattler.Platform.current()
    system = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())
    if platform != rattler.Platform.current() and not platform.is_linux:
        name, version = ("__win", "10") if platform.is_windows else ("__osx", "11.0")
        system.append(rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), "0"))
    platforms = [platform, "noarch"]
    records = await rattler.solve(["conda-forge"], packages, platforms=platforms, virtual_packages=system)
    await rattler.install(records, target_prefix=prefix, platform=platform, show_progress=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
