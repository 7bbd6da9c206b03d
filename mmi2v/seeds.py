"""Randomness as a function of where it is used, so that no random state needs saving."""

import hashlib
import random

import numpy as np
import torch


def derive_seed(*parts: int | str) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=7).digest(), 'little')


def seed_torch(seed: int) -> None:
    # `torch.manual_seed` queues a call for every GPU library that hasn't started yet.
    torch.default_generator.manual_seed(seed % 2**63)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed % 2**63)


def seed_everything(seed: int) -> None:
    """Seed the global generators, which stock transforms and initialisers draw from."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    seed_torch(seed)
