"""Pretrained weights. Those that don't fit are an error, never a warning."""

from .loading import load_backbone, load_exactly, load_recognizer

__all__ = ['load_backbone', 'load_exactly', 'load_recognizer']
