"""Runs a config's stages in a work folder. It knows what a step is, but no single one."""

from .staged_runner import StagedRunner

__all__ = ['StagedRunner']
