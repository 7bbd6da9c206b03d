"""Arrays in the cache. A damaged one counts as missing, so that it is made again."""

import numpy as np

from .cache import read_array, write_array
from .store import FrameStore


def load_array(store: FrameStore, key: str) -> np.ndarray | None:
    return read_array(store.features_path(key))


def save_array(store: FrameStore, key: str, array: np.ndarray) -> None:
    """``key`` starts with a digest. Under a read-only cache, the array lasts for this run."""
    write_array(store.writable(store.features_path(key)), array)
