"""How many cores this process has, and how its commands share them with other programs."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_QUOTA_FILES = (
    ('/sys/fs/cgroup/cpu.max',),
    ('/sys/fs/cgroup/cpu/cpu.cfs_quota_us', '/sys/fs/cgroup/cpu/cpu.cfs_period_us'),
)
_IS_ALONE = ContextVar('is_alone', default=False)


def usable_cores() -> int:
    """Those that it may run on, within a container's quota."""
    cores = os.process_cpu_count() or 1
    return min(cores, _quota() or cores)


def cores_for_this_rank() -> int:
    return max(usable_cores() // int(os.environ.get('LOCAL_WORLD_SIZE', 1)), 1)


@contextmanager
def working_alone() -> Iterator[None]:
    """For a rank's own share of a job. It shares out none of it, and keeps to its own cores."""
    token = _IS_ALONE.set(True)
    try:
        yield
    finally:
        _IS_ALONE.reset(token)


def is_working_alone() -> bool:
    return _IS_ALONE.get()


def share_cores_politely() -> None:
    """For a command, before it imports torch. Settings of the user's own stand.

    torch's threads spin while they wait, which beside one busy program makes a run many times
    slower. It also counts the machine's cores, and not the container's.
    """
    os.environ.setdefault('OMP_WAIT_POLICY', 'PASSIVE')
    if _quota():
        os.environ.setdefault('OMP_NUM_THREADS', str(usable_cores()))


def _quota() -> int | None:
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or `max`
            time, period = map(int, ' '.join(Path(file).read_text() for file in files).split())
            return math.ceil(time / period) if time > 0 else None
    return None
