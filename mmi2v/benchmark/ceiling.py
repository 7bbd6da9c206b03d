"""How fast a training step on a CPU could be, if it did nothing but its convolutions."""

from collections.abc import Callable

import torch
from torch.profiler import ProfilerActivity, profile
from torch.utils.flop_counter import FlopCounterMode

from ..acceleration.hardware import cpu_has_bfloat16
from .timing import Row, seconds

_MATRIX_SIDE = 2048
_CONVOLUTIONS = ('aten::convolution', 'aten::convolution_backward')


def convolution_ceiling(step: Callable[[], object], stock_rate: float) -> Row:
    """The step's convolutions, and its ratio if they ran at the peak and the rest took no time."""
    with profile(activities=[ProfilerActivity.CPU]) as profiled:
        step()
    events = (event for event in profiled.key_averages() if event.key in _CONVOLUTIONS)
    taken = sum(event.cpu_time_total for event in events) / 1e6
    with FlopCounterMode(display=False) as counted:
        step()
    by_operator = counted.get_flop_counts()['Global']
    work = sum(count for name, count in by_operator.items() if 'convolution' in str(name))
    peak = _peak_rate()
    return dict(
        convolution_seconds=taken,
        convolution_gflop=work / 1e9,
        peak_gflop_a_second=peak / 1e9,
        highest_possible_ratio=peak / work / stock_rate,
    )


def _peak_rate() -> float:
    """Operations a second in a large product, which no convolution beats."""
    dtype = torch.bfloat16 if cpu_has_bfloat16() else torch.float32
    matrix = torch.randn(_MATRIX_SIDE, _MATRIX_SIDE, dtype=dtype)
    pixels = matrix.T[None, :, :, None]
    products = (lambda: matrix @ matrix, lambda: torch.conv2d(pixels, matrix[:, :, None, None]))
    return 2 * _MATRIX_SIDE**3 / min(seconds(product) for product in products * 4)
