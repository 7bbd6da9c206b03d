"""Locks between processes, on any file system."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from ..errors import InputError


@contextmanager
def locked(path: Path, wait_seconds: float, refusal: str) -> Iterator[None]:
    """Hold a lock that ends with this process, however it dies.

    Lustre and some NFS mounts have no such locks. There a marker file stands in, which only a
    process on the same machine can tell to be stale.
    """
    lock: filelock.BaseFileLock = filelock.FileLock(path, wait_seconds)
    if not _has_locks(path.parent):
        lock = filelock.SoftFileLock(path.with_name(f'{path.name}.held'), wait_seconds)
        refusal += f' If that is not so, remove {lock.lock_file}.'
    try:
        held = lock.acquire()
    except filelock.Timeout:
        raise InputError(refusal) from None
    with held:
        yield


def _has_locks(folder: Path) -> bool:
    with tempfile.TemporaryFile(dir=folder) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
