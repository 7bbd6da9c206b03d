"""Files that a checkpoint carries beside its weights, which can be read without torch.

A checkpoint is a zip archive, and torch passes over members that it doesn't know. Inside it,
they can't be parted from the weights that they were made from.
"""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

_FOLDER = 'archive/mmi2v/'


def attach(checkpoint: BinaryIO, files: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(checkpoint, 'a') as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(_FOLDER + name), content)


def attachments_of(checkpoint: Path) -> zipfile.Path | None:
    """Their folder, if there is one."""
    try:
        folder = zipfile.Path(checkpoint, _FOLDER)
    except zipfile.BadZipFile:  # torch will say what is wrong with it
        return None
    return folder if folder.exists() else None
