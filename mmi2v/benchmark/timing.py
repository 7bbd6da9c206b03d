import statistics
import time
from collections.abc import Callable

import torch

Row = dict[str, float]


def seconds(work: Callable[[], object], wait_for_gpu: bool = True) -> float:
    started = time.perf_counter()
    work()
    if wait_for_gpu and torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def compare(
    ours: Callable[[], object], stock: Callable[[], object], items: int, rounds: int
) -> Row:
    """Items a second, from the median round. The two take turns, after one round to warm up."""
    times = [(seconds(ours), seconds(stock)) for _ in range(rounds + 1)][1:]
    our_rate, stock_rate = (items / statistics.median(side) for side in zip(*times, strict=True))
    return dict(ours=our_rate, stock=stock_rate, ratio=our_rate / stock_rate)
