"""Locks between processes, on any file system."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from ..errors import InputError

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def locked(path: Path, wait_seconds: float, refusal: str) -> Iterator[None]:
    """Hold a lock that ends with this process, however it dies.

    Lustre and some NFS mounts have no such locks. There a marker file stands in, which only a
    process on the same machine can tell to be stale.
    """
    lock: filelock.BaseFileLock = filelock.FileLock(path, wait_seconds)
    try:
        try:
            lock.acquire()
        except (NotImplementedError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                raise
            lock = filelock.SoftFileLock(path.with_name(f'{path.name}.held'), wait_seconds)
            refusal += f' If none is, remove {lock.lock_file}.'
            lock.acquire()
    except filelock.Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()
