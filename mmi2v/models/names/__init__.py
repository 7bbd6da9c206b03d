"""Models that put pictures and the names of classes into one space."""

from .name_matcher import NameMatcher

__all__ = ['NameMatcher']
