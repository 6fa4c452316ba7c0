"""Replaces a file in one step, so that it holds either its old content or all of the new."""

from __future__ import annotations

import errno
import os
import sys
from contextlib import contextmanager, suppress

from ctensor._runtime.system import copy_access, when_file_is_free

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import IO

ACCESS_LIST = "system.posix_acl_access"


@contextmanager
def naming(name: str) -> Iterator[None]:
    """An error of the system names the user's file, and not a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from error


def _temporary_name(target: str) -> str:
    return os.path.join(os.path.dirname(target), f".ctensor-{os.urandom(8).hex()}.tmp")


def open_scratch(name: str) -> IO[bytes]:
    """A file on the disk of `name`, which is gone once it is closed or the process ends."""
    path = _temporary_name(os.path.realpath(name))
    vanishes = getattr(os, "O_TEMPORARY", 0)  # Windows cannot unlink an open file
    file = open(path, "xb+", opener=lambda path, flags: os.open(path, flags | vanishes, 0o600))  # noqa: SIM115
    if not vanishes:
        os.unlink(path)
    return file


def _copy_access_list(old: int, new: int) -> None:
    """Without a list of its own, the new file must not keep the one that it got from its folder."""
    if sys.platform == "linux":
        with _unless_absent():
            os.removexattr(new, ACCESS_LIST)
        with _unless_absent():
            os.setxattr(new, ACCESS_LIST, os.getxattr(old, ACCESS_LIST))


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise


def replace(name: str, write: Callable[[IO[bytes]], None]) -> None:
    target = os.path.realpath(name)  # a link stays a link
    with naming(name):
        exists = os.path.exists(target)
        if not exists or os.path.isfile(target):
            _write_beside(target, exists, write)
        else:  # a pipe or a device is written to, not replaced
            with open(target, "wb") as file:
                write(file)


def _write_beside(target: str, exists: bool, write: Callable[[IO[bytes]], None]) -> None:
    """Write a draft, and rename it when it is on the disk."""
    draft = _temporary_name(target)
    try:
        mode = 0o600 if exists else 0o666
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            if exists:
                # Opened for writing, since a rename would replace a file that is protected from that.
                with when_file_is_free(lambda: open(target, "ab")) as old:
                    _copy_access_list(old.fileno(), file.fileno())
                    copy_access(old.fileno(), file.fileno())
            write(file)
            file.flush()
            os.fsync(file.fileno())
        when_file_is_free(lambda: os.replace(draft, target))
    finally:
        with suppress(OSError):
            os.unlink(draft)
    with suppress(OSError):  # not every system can flush a folder, and so make the new name last
        descriptor = os.open(os.path.dirname(target), os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
