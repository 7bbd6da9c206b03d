"""Files that are written whole or not at all, and that say which format they have."""

import errno
import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import InputError

FORMAT_VERSION = 2
PARTIAL_SUFFIX = '.partial'


@contextmanager
def atomic_write(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Open a file that replaces ``path`` only once the block has ended without an error.

    ``durable`` also protects against a power cut, at the cost of waiting for the disk.
    """
    partial = path.with_name(f'.{uuid.uuid4().hex}{PARTIAL_SUFFIX}')
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open('w+b') as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except (OSError, RuntimeError) as error:
        # torch.save wraps the error of a failed write in one of its own.
        cause = error if isinstance(error, OSError) else error.__context__
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            kept = ' The last good copy is kept.' if path.exists() else ''
            raise OSError(
                f'The disk is full, so {path} could not be written.{kept} '
                'Free some space and run the same command again.'
            ) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = True) -> None:
    with atomic_write(path, durable) as file:
        file.write(text.encode('utf-8', 'surrogateescape'))


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, format_json(content))


def format_json(content: Mapping[str, object]) -> str:
    return json.dumps({'format_version': FORMAT_VERSION, **content}, indent=1) + '\n'


def read_json(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_bytes())
    require_known_format(content.pop('format_version'), path)
    return content


def require_known_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise InputError(f'{path} has format {version}, from a newer mmi2v. Upgrade to open it.')
