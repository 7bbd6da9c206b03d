"""The rows of ``segments.csv``, and the same as subtitles and for mmaction2's metrics."""

import html
import json
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..fileio.items import untimed_name
from ..fileio.tables import format_csv

TIMELINE_FORMATS = ('csv', 'vtt', 'activitynet')


class Event(NamedTuple):
    """A class that a video shows from ``start`` to ``end``, in seconds of its own clock."""

    path: str
    start: float
    end: float
    label: str
    confidence: float


def events_as(form: str, events: Sequence[Event], paths: Iterable[str]) -> str:
    """In one of the ``TIMELINE_FORMATS``. ``paths`` are all videos, also those with no event."""
    if form == 'activitynet':
        return format_activitynet(events, paths)
    return format_webvtt(events) if form == 'vtt' else format_events(events)


def require_one_video(names: Iterable[str]) -> None:
    if (count := len(set(map(untimed_name, names)))) > 1:
        raise InputError(f'A WebVTT file holds the timeline of one video, not of {count}.')


def format_events(events: Iterable[Event]) -> str:
    return format_csv(Event._fields, events)


def format_webvtt(events: Sequence[Event]) -> str:
    """One video's events as subtitles."""
    require_one_video(event.path for event in events)
    cues = [
        f'{_clock(event.start)} --> {_clock(event.end)}\n'
        f'{html.escape(" ".join(event.label.split()), quote=False)}\n'
        for event in events
    ]
    return '\n'.join(['WEBVTT\n', *cues])


def format_activitynet(events: Iterable[Event], paths: Iterable[str]) -> str:
    """ActivityNet's detection results. Ids are paths with no extension or leading ``v_``."""
    ids = _video_ids(list(map(untimed_name, paths)))
    results: dict[str, list[dict]] = {video_id: [] for video_id in ids.values()}
    for event in events:
        entry = dict(label=event.label, score=event.confidence, segment=[event.start, event.end])
        results[ids[event.path]].append(entry)
    return (
        json.dumps(dict(version='VERSION 1.3', results=results, external_data={}), indent=1) + '\n'
    )


def _video_ids(paths: list[str]) -> dict[str, str]:
    ids = {path: os.path.splitext(path)[0].removeprefix('v_') for path in paths}
    return ids if len(set(ids.values())) == len(ids) else {path: path for path in paths}


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f'{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}'
