"""Stands in for ``examine`` in the decoding processes, and fails as a file's name says."""

import ctypes
import os
import resource
import signal
import sys
import time
from pathlib import Path

from mmi2v.fileio import examine as real
from mmi2v.fileio import scan
from mmi2v.fileio.domains import list_unlabelled
from mmi2v.fileio.store import FrameStore


def examine(item, store, heartbeat):
    name = item.path.stem
    if name == 'crash':
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.abort()
    if name == 'hang':
        ctypes.PyDLL(None).sleep(60)  # in C, and holding the interpreter's lock
    if name == 'slow':
        for _ in range(12):
            time.sleep(0.2)
            heartbeat()
    if name == 'killed_once' and not (marker := item.path.with_suffix('.seen')).exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if name == 'full_disk':
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    if name == 'kills_the_run':
        return real.examine(item, store, lambda: _kill_run_while_writing(store))
    return real.examine(item, store, heartbeat)


def _kill_run_while_writing(store):
    if any(store.folder.glob('frames/*/.*.partial')):
        os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)


def main():
    """Scan a folder into a store, and print each file's facts."""
    scan.examine = examine
    for segment in scan.scan(list_unlabelled(Path(sys.argv[1])), FrameStore.at(sys.argv[2]), 'it'):
        print(segment.name, segment.length, segment.note)
