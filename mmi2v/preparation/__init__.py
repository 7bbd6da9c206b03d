"""From the benchmarks' unpacked archives to the lists that the configs read, without torch."""

from .prepare import PROTOCOLS, prepare_tasks
from .tasks import TASKS

__all__ = ['PROTOCOLS', 'TASKS', 'prepare_tasks']
