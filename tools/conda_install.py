"""Installs conda-forge packages into a folder, on a machine that has no conda tool."""

import asyncio
import sys

import rattler


async def main(prefix: str, *packages: str) -> None:
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, target_prefix=prefix, show_progress=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
