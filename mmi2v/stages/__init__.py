"""What a step is, and the stage that it works in: its settings, model, tables and files."""

from .stage import Stage
from .step import Step

__all__ = ['Stage', 'Step']
