"""Digests of the code that a user can edit, so that no stale result outlives a change to it."""

import ast
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

_LIBRARIES = [sysconfig.get_path('stdlib'), *site.getsitepackages(), site.getusersitepackages()]


def code_digests(classes: Iterable[type], own_packages: Collection[str] = ()) -> dict[str, str]:
    """A digest for each module that defines one of the ``classes``, or that those import.

    Installed libraries are left out, and so are mmi2v's modules outside ``own_packages``.
    Comments and layout don't count.
    """
    digests: dict[str, str] = {}
    waiting = [base.__module__ for kind in classes for base in kind.__mro__]
    while waiting:
        name = waiting.pop()
        is_left_out = name.split('.')[0] == 'mmi2v' and not name.startswith(tuple(own_packages))
        if name in digests or is_left_out or not (path := _editable_source(name)):
            continue
        digests[name], statements = _parse(path.read_bytes())
        waiting += _imports(statements, sys.modules[name])
    return dict(sorted(digests.items()))


@cache
def _parse(source: bytes) -> tuple[str, list[ast.stmt]]:
    """The digest of a module's source, and its import statements."""
    tree = ast.parse(source)
    digest = hashlib.sha256(ast.unparse(tree).encode()).hexdigest()[:16]
    nodes = ast.walk(tree)
    return digest, [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _editable_source(name: str) -> Path | None:
    path = Path(getattr(sys.modules.get(name), '__file__', None) or '')
    is_installed = 'site-packages' in path.parts or any(map(path.is_relative_to, _LIBRARIES))
    return path if path.suffix == '.py' and path.is_file() and not is_installed else None


def _imports(statements: list[ast.stmt], module: ModuleType) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            relative = '.' * node.level + (node.module or '')
            origin = importlib.util.resolve_name(relative, module.__package__)
            for alias in node.names:
                yield _home_of(origin, alias.name)


def _home_of(origin: str, name: str) -> str:
    """Where a name is defined, so that a package's other exports don't count."""
    value = vars(sys.modules[origin]).get(name) if origin in sys.modules else None
    if isinstance(value, ModuleType):
        return value.__name__
    home = getattr(value, '__module__', None) if callable(value) else None
    return home or origin
