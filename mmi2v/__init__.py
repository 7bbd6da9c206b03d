"""Video classifiers trained with no labels from their own domain, as a plugin for mmaction2.

Importing the package is cheap. Its components join mmaction's registries as soon as mmaction is
imported, whichever of the two comes first.
"""

from types import ModuleType

import wrapt

from .apis import Event, Prediction, Run, adapt, export, predict
from .errors import InputError

__version__ = '0.1.0'
__all__ = ['Event', 'InputError', 'Prediction', 'Run', 'adapt', 'export', 'predict']


def _plug_in(_mmaction: ModuleType) -> None:
    from .upstream.imports import plug_in

    plug_in()


wrapt.register_post_import_hook(_plug_in, 'mmaction')
