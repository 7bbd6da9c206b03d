"""Finds the shipped configs, in a checkout or in an installed package."""

import os
from pathlib import Path

from ..errors import InputError, suggest

_PACKAGE = Path(__file__).parents[1]


def shipped(folder: str) -> Path:
    """``configs`` or ``tools``."""
    installed = _PACKAGE / '.mim' / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder


def recipe_names() -> list[str]:
    return sorted(path.stem for path in (shipped('configs') / 'recipes').glob('*.py'))


def find_recipe(recipe: str | os.PathLike) -> Path:
    """A recipe's config, from its name or its path."""
    if recipe in recipe_names():
        return shipped('configs') / 'recipes' / f'{recipe}.py'
    if not Path(recipe).is_file():
        advice = suggest(str(recipe), recipe_names())
        raise InputError(f'{recipe} is neither a recipe nor a config file. {advice}')
    return Path(recipe)
