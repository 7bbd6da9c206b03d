"""Tells whether a video file ends early, from the size that its container states.

Frame counts can't tell: those of whole files are often wrong.
"""

from pathlib import Path
from typing import BinaryIO

_MATROSKA_SEGMENT = b'\x18\x53\x80\x67'
_AVI_UNKNOWN_SIZE = 0xFFFFFFFF
# A transport stream's packet size, and where in each packet a 'G' stands.
_TRANSPORT_PACKETS = ((188, 0), (192, 4))


def is_truncated(path: Path) -> bool:
    """Knows AVI, MP4, MOV, Matroska, WebM and transport streams."""
    size = path.stat().st_size
    with path.open('rb') as file:
        head = file.read(1024)
        if head.startswith(b'RIFF'):
            return size - 8 < int.from_bytes(head[4:8], 'little') < _AVI_UNKNOWN_SIZE
        if head[4:8] == b'ftyp':
            return _box_overruns(file, size)
    for packet, sync in _TRANSPORT_PACKETS:
        if head[sync::packet][:4] == b'GGGG':
            return size % packet > 0
    if (at := head.find(_MATROSKA_SEGMENT + b'\x01', 0, 128)) >= 0:  # 1 marks a size of seven bytes
        stated = head[at + 5 : at + 12]
        return stated != b'\xff' * 7 and at + 12 + int.from_bytes(stated, 'big') > size
    return False


def _box_overruns(file: BinaryIO, size: int) -> bool:
    start = 0
    while start + 16 <= size:
        file.seek(start)
        head = file.read(16)
        length = int.from_bytes(head[:4], 'big')
        if length == 1:
            length = int.from_bytes(head[8:], 'big')
        # A box of no length runs to the end, and phones append data that is no box.
        if length < 8 or not head[4:8].isalpha():
            return False
        start += length
        if start > size:
            return head[4:8] in (b'mdat', b'moof')
    return False
