"""Errors that a user can act on. Entry points print them without a traceback."""

import difflib
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

OPENCV_REMEDY = (
    'Run `pip uninstall -y opencv-python opencv-contrib-python`, and then '
    '`pip install --force-reinstall --no-deps opencv-contrib-python-headless`'
)


class InputError(ValueError):
    """A file, config or argument is wrong. The message names the cause and the remedy."""


class DownloadError(InputError):
    """Weights are neither on this machine nor to be had from the network."""


class TrainingError(RuntimeError):
    """Training went wrong in a way that more steps would not mend."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a mistyped ``name`` to the nearest of ``known``."""
    known = sorted(known)
    if close := difflib.get_close_matches(name, known, n=1):
        return f'Did you mean {close[0]!r}?'
    if not known:
        return ''
    return f'Choose from: {", ".join(known[:30])}{", ..." * (len(known) > 30)}.'


def require_choice(setting: str, value: str, choices: Iterable[str]) -> None:
    if value not in (choices := list(choices)):
        raise InputError(f'{setting} cannot be {value!r}. {suggest(str(value), choices)}')


@contextmanager
def explained(what: str) -> Iterator[None]:
    """Name the part of the config whose values a constructor refused."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, KeyError, AssertionError, RuntimeError, ImportError) as error:
        raise InputError(f'{what}: {str(error) or _failed_line(error)}') from error


def _failed_line(error: BaseException) -> str:
    """A bare assertion has no message, but its line names the setting."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f'{Path(place.filename).name} requires `{(place.line or "").removeprefix("assert ")}`.'


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Turn errors that aren't bugs into one message and a non-zero exit status."""
    try:
        yield
    except (InputError, TrainingError, OSError) as error:
        sys.exit(f'error: {error}')
    except ImportError as error:
        if error.name != 'cv2':
            raise
        sys.exit(f'error: OpenCV cannot be loaded ({error}). {OPENCV_REMEDY}.')
    except KeyboardInterrupt:
        sys.exit(130)
