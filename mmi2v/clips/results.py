"""The dict that transforms pass along, which mmaction2 calls ``results``."""

import numpy as np

from .reading import ClipReader, ClipShape


def start_results(reader: ClipReader, clip: ClipShape) -> dict:
    return dict(reader=reader, clip=clip, total_frames=reader.length, modality='RGB')


def seeded(start: dict, sample_seed: int, view_seed: int) -> dict:
    """A copy for one view. All views of a sample share its ``sample_seed``."""
    return dict(start, sample_seed=sample_seed, rng=np.random.default_rng(view_seed))


def generator_of(results: dict) -> np.random.Generator:
    """The view's own generator. In mmengine's ``Compose``, it is drawn from the global one."""
    if 'rng' not in results:
        results['rng'] = np.random.default_rng(np.random.randint(2**31))
    return results['rng']
