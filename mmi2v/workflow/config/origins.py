"""The files that a config was put together from."""

import ast
import re
from collections.abc import Mapping
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path

from .files import load_config

Place = tuple[str, ...]

_FILE_LINE = re.compile(r'/.*\.(py|json|ya?ml)')


class ConfigOrigins:
    """A config's own file and its bases, which come first.

    Args:
        text: mmengine's ``Config.text``, which has each file's source under its name.
    """

    def __init__(self, text: str) -> None:
        lines = (line for line in text.split('\n') if _FILE_LINE.fullmatch(line))
        self.paths = [Path(line) for line in dict.fromkeys(lines) if Path(line).is_file()]

    @cached_property
    def _configs(self) -> dict[Path, dict]:
        return {path: load_config(path).to_dict() for path in self.paths}

    def is_inherited(self, place: Place, config: Mapping) -> bool:
        """Whether a base, or a work folder's whole config, already has the value at ``place``."""
        files = list(self._configs.values())
        return any(
            _holds(base, place) and reduce(getitem, place, base) == reduce(getitem, place, config)
            for base in files[:-1] or files
        )

    def is_helper(self, name: str, value: object) -> bool:
        """Whether a variable serves only to write other settings, in every file that sets it."""
        trees = {p: ast.parse(p.read_bytes()) for p in self.paths if p.suffix == '.py'}
        setting = [path for path, tree in trees.items() if name in _names(tree, ast.Store)]
        is_used = all(name in _names(trees[path], ast.Load) or _is_stock(path) for path in setting)
        return bool(setting) and is_used and self._configs[setting[-1]].get(name) == value

    def ever_defined(self, place: Place) -> set[str]:
        """The names that the files put at ``place``, before later ones removed any."""
        names: set[str] = set()
        # A config with no bases is a work folder's, which lists the stages that were removed.
        is_whole = len(self.paths) == 1
        for entries in self._configs.values():
            for key in place:
                entries = entries.get(key) or {}
            names |= {name for name in entries if entries[name] is not None or is_whole}
        return names

    def locate(self, place: Place) -> str:
        """``file:line: `` for a key that comes from a file, and not from the command line."""
        at_top = place[2:] if place[0] == 'stages' else place
        for path, config in self._configs.items():
            if _holds(config, place) or (at_top and _holds(config, at_top)):
                lines = path.read_text(encoding='utf-8').split('\n')
                pattern = rf'^[^#]*\b{re.escape(place[-1])}(\s*=|["\'])'
                if numbers := [n for n, line in enumerate(lines, 1) if re.search(pattern, line)]:
                    return f'{path}:{numbers[0]}: '
        return ''


def _names(tree: ast.Module, use: type[ast.expr_context]) -> set[str]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, use)}


def _is_stock(path: Path) -> bool:
    return path.parent.parts[-2:] == ('_base_', 'models') and 'mmaction' in path.parts


def _holds(config: object, place: Place) -> bool:
    """``place`` may end in a key, or in the name of a component's type."""
    if isinstance(config, list | tuple):
        config = {str(position): part for position, part in enumerate(config)}
    if not place or not isinstance(config, Mapping):
        return not place
    if place[0] in config:
        return _holds(config[place[0]], place[1:])
    return config.get('type') == place[0]
