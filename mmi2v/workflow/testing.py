"""Scores one checkpoint, as ``tools/test.py`` asks."""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from mmengine.visualization import Visualizer
from PIL import Image

from ..engine.inference import Outputs
from ..engine.processes import on_each_node, on_main
from ..fileio.atomic import format_json
from ..fileio.domains import list_source, list_unlabelled, load_domain
from ..fileio.keeping import write_keeping
from ..fileio.label_file import LabelFile, as_table
from ..log import logger
from ..predictions import format_predictions, to_predictions
from ..stages.files import load_checkpoint
from ..stages.model import StageModel
from ..stages.settings import RunSettings
from ..structures.segment import Segment
from .scoring import Scorer
from .work_folder import WorkFolder


def test_checkpoint(run: RunSettings, path: Path, work: WorkFolder) -> dict[str, float]:
    """A stock checkpoint is taken for the last stage's."""
    checkpoint = load_checkpoint(path)
    meta = checkpoint['meta']
    name = meta['stage'] if meta.get('stage') in run.stages else list(run.stages)[-1]
    classes = list((meta.get('dataset_meta') or {}).get('classes') or list_source(run.data)[0])
    model = StageModel(name, run, classes)
    recognizer = model.trained_recognizer(checkpoint, path)

    data = run.data
    store = replace(model.store, keeps_frames=False)
    listed = list_unlabelled(data.path('test' if data.test else 'target'), data.root('target'))
    load = partial(load_domain, listed, store, 'the test videos', windows=run.window_settings())
    on_each_node(load)
    test = on_main(load)
    # The model has trained on these, so they would flatter it.
    folder = path.parent.parent if (path.parent / 'stage.json').exists() else path.parent
    rows = LabelFile(folder).read()
    given = as_table(rows, test.everything + test.windows, classes)
    scorer = Scorer(run, classes, test, given)
    outputs = model.predict(recognizer, test.segments, 'the test videos')
    figures = scorer.score(outputs)
    predictions = to_predictions(test, outputs.scores, outputs.none, classes, given, rows)

    def write() -> None:
        write_keeping(work / 'test_predictions.csv', format_predictions(predictions))
        write_keeping(
            work / 'test_metrics.json', format_json(dict(scored=scorer.scored, **figures))
        )
        _draw(model, test.segments, outputs)

    on_main(write)
    shown = (f'{name} {value:.4f}' for name, value in figures.items() if isinstance(value, float))
    logger.info('  '.join(shown) or 'There are no answers to score against. Set data.answers.')
    logger.info(f'The predictions are in {work / "test_predictions.csv"}')
    return figures


def _draw(model: StageModel, segments: list[Segment], outputs: Outputs) -> None:
    """``--show`` and ``--show-dir``: a frame of every ``interval``-th video, with its label."""
    options = model.settings.default_hooks.get('visualization') or {}
    if not options.get('enable'):
        return
    for index in range(0, len(segments), options.get('interval', 1)):
        segment = segments[index]
        scores = outputs.scores[index]
        picture = Visualizer(image=model.store.read_original(segment, [segment.length // 2])[0])
        text = f'{model.classes[scores.argmax()]} {scores.max():.2f}'.replace('$', r'\$')
        picture.draw_texts(text, np.array([4, 4]), bboxes=dict(facecolor='white'))
        if options.get('show'):
            picture.show(wait_time=options.get('wait_time', 2))
        if options.get('out_dir'):
            png = io.BytesIO()
            Image.fromarray(picture.get_image()).save(png, 'PNG')
            path = Path(options['out_dir'], f'{index:05}-{segment.path.stem}.png')
            write_keeping(path, png.getvalue())
