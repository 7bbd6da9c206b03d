"""Imports run one way, as docs/architecture.md says."""

import ast
import importlib.util

import pytest
from support import ROOT

# A package may import those of its own layer and of the layers above it in this list.
LAYERS = [
    {'structures'},
    {'cores', 'errors', 'log', 'seeds', 'distributed', 'patching', 'code_identity', 'signatures'},
    {'fileio'},
    {'timelines', 'predictions', 'clips'},
    {'labelling'},
    {'upstream', 'acceleration'},
    {'datasets', 'models', 'engine', 'evaluation', 'visualization'},
    {'stages'},
    {'steps', 'workflow'},
]
LAYER_OF = {package: depth for depth, packages in enumerate(LAYERS) for package in packages}
WITHOUT_TORCH = {'fileio', 'timelines', 'predictions', 'clips', 'labelling'}


def imports_of(path):
    package = '.'.join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name('.' * node.level + (node.module or ''), package)
            yield from (f'{module}.{alias.name}' for alias in node.names)


@pytest.mark.parametrize('package', sorted(LAYER_OF))
def test_a_package_imports_nothing_that_builds_on_it(package):
    files = [*(ROOT / 'mmi2v' / package).rglob('*.py'), *ROOT.glob(f'mmi2v/{package}.py')]
    names = {name for path in files for name in imports_of(path)}
    ours = {name.split('.')[1] for name in names if name.startswith('mmi2v.')} - {package}
    assert files and not {n for n in ours if LAYER_OF.get(n, len(LAYERS)) > LAYER_OF[package]}
    assert not ours & {'steps', 'workflow'}, (
        'The runner knows no single step, nor a step the runner.'
    )
    if package in WITHOUT_TORCH:
        assert not {name.split('.')[0] for name in names} & {'torch', 'mmengine', 'mmaction'}
