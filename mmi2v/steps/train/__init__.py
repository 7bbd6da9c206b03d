"""The step that trains a recognizer on objectives."""

from .step import Train

__all__ = ['Train']
