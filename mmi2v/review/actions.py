"""The requests that change something. Each answers only once its change is on disk."""

import math

import flask
from flask import request

from ..errors import InputError
from ..fileio.tables import read_seconds
from ..visualization.text import clock, counted, printable
from ..visualization.track import Band
from .checking import draw_sample
from .context import current, entry_named
from .edits import Rows, label_all, label_stretch
from .verdicts import LEFT_OUT, Verdicts

actions = flask.Blueprint('actions', __name__)


@actions.post('/label')
def label() -> dict:
    """Label the videos that ``keys`` names. With no ``label``, their labels are removed."""
    folder = current().folder
    verdicts = folder.verdicts()
    typed = request.form.get('label')
    name = None if typed is None else verdicts.spelled(typed)
    entries = [entry_named(key, verdicts) for key in request.form['keys'].split()]
    segments = [entry.segment for entry in entries if entry.segment.is_readable]
    if not segments:
        raise InputError('Choose some videos that can be read.')
    number = folder.edit(lambda _, held: label_all(held, segments, name))
    doubted = filter(verdicts.is_doubted, entries)
    upheld = (entry for entry in doubted if verdicts.label_of(entry) == name)
    folder.settle({entry.segment.digest: str(name) for entry in upheld})
    what = segments[0].name if len(segments) == 1 else counted(len(segments), 'video')
    return dict(edit=number, message=f'Saved {what}: {_in_words(name)}')


@actions.post('/stretch')
def stretch() -> dict:
    """Label a recording from ``start`` to ``end``. The ``old_`` fields tell of the chosen band."""
    folder = current().folder
    form = request.form
    name = folder.verdicts().spelled(form['label'])
    new = Band(_seconds('start'), _seconds('end'), name)
    old = Band(_seconds('old_start'), _seconds('old_end'), form['old_label'])

    def change(verdicts: Verdicts, held: Rows) -> Rows:
        entry = entry_named(form['keys'], verdicts)
        if not entry.track:
            raise InputError(f'{entry.segment.name} has no timeline.')
        track = verdicts.track_of(entry)
        present = track.band_at((old.start + old.end) / 2)
        ends = zip(present[:2], old[:2], strict=True)
        is_same = all(math.isclose(*pair, abs_tol=1e-3) for pair in ends)
        if not is_same or printable(present.label) != old.label:
            raise InputError('The timeline has changed meanwhile. Choose the stretch again.')
        return label_stretch(held, entry.segment, track, present, new)

    message = f'Saved {clock(new.start)} to {clock(new.end)}: {_in_words(name)}'
    return dict(edit=folder.edit(change), message=message)


@actions.post('/undo')
def undo() -> dict:
    if kept := current().folder.undo(request.form.get('edit', -1, int)):
        return dict(message=f'Undone, but for {counted(kept, "video")} labelled again since')
    return dict(message='Undone')


@actions.post('/classes')
def add_class() -> dict:
    name = current().folder.add_class(request.form['name'])
    current().retrainer.warm_up()
    return dict(message=f'Added the class {name}. Label a few videos with it, then retrain.')


@actions.post('/check')
def start_check() -> dict:
    folder = current().folder
    draw_sample(folder.path, folder.verdicts(), request.form.get('size', 0, int))
    return dict(message='The sample is drawn')


@actions.post('/retrain')
def retrain() -> dict:
    current().retrainer.retrain()
    return dict(message='Retraining')


def _seconds(field: str) -> float:
    return read_seconds(request.form[field].strip(), field.capitalize())


def _in_words(name: str | None) -> str:
    return {None: 'no label', LEFT_OUT: 'left out of training'}.get(name) or str(name)
