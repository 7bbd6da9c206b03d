"""Scores one checkpoint, as ``tools/test.py`` asks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.visualization import Visualizer
from PIL import Image

from ..fileio.atomic import atomic_write, write_json, write_text
from ..fileio.domains import list_source, list_unlabelled, load_domain
from ..fileio.store import Media
from ..log import logger
from ..predictions import format_predictions, to_predictions
from .config.settings import RunSettings
from .inference import Outputs
from .processes import on_each_node, on_main
from .scoring import Scorer
from .stage_model import StageModel
from .work_folder import WorkFolder, load_checkpoint


def load_trained(run: RunSettings, path: Path) -> tuple[StageModel, Any]:
    """The stage that a checkpoint comes from (the last, for a stock one), and its recognizer."""
    checkpoint = load_checkpoint(path)
    meta = checkpoint['meta']
    name = meta['stage'] if meta.get('stage') in run.stages else list(run.stages)[-1]
    classes = (meta.get('dataset_meta') or {}).get('classes') or list_source(run.data)[0]
    model = StageModel(name, run, list(classes))
    return model, model.trained_recognizer(checkpoint['state_dict'], path)


def test_checkpoint(run: RunSettings, path: Path, work: WorkFolder) -> dict[str, float]:
    model, recognizer = load_trained(run, path)
    data, store = run.data, replace(model.store, keeps_frames=False)
    items = list_unlabelled(data.path('test' if data.test else 'target'), data.root('target'))
    on_each_node(lambda: load_domain(items, store, 'the test videos'))
    test = on_main(lambda: load_domain(items, store, 'the test videos'))
    scorer = Scorer(run, model.classes, test)
    outputs = model.predict(recognizer, test.media, 'the test videos')
    figures = scorer.score(outputs)
    predictions = to_predictions(test.everything, outputs.scores, model.classes)

    def write() -> None:
        write_text(work / 'test_predictions.csv', format_predictions(predictions))
        write_json(work / 'test_metrics.json', dict(scored=scorer.scored, **figures))
        _draw(model, test.media, outputs)

    on_main(write)
    shown = (f'{name} {value:.4f}' for name, value in figures.items() if isinstance(value, float))
    logger.info('  '.join(shown) or 'There are no answers to score against. Set data.answers.')
    logger.info(f'The predictions are in {work / "test_predictions.csv"}')
    return figures


def _draw(model: StageModel, media: list[Media], outputs: Outputs) -> None:
    """``--show`` and ``--show-dir``: a frame of every ``interval``-th video, with its label."""
    options = model.settings.default_hooks.get('visualization') or {}
    if not options.get('enable'):
        return
    for index in range(0, len(media), options.get('interval', 1)):
        one, scores = media[index], outputs.scores[index]
        picture = Visualizer(image=model.store.read_original(one, [one.frames // 2])[0])
        text = f'{model.classes[scores.argmax()]} {scores.max():.2f}'.replace('$', r'\$')
        picture.draw_texts(text, np.array([4, 4]), bboxes=dict(facecolor='white'))
        if options.get('show'):
            picture.show(wait_time=options.get('wait_time', 2))
        if options.get('out_dir'):
            path = Path(options['out_dir'], f'{index:05}-{one.item.path.stem}.png')
            with atomic_write(path) as file:
                Image.fromarray(picture.get_image()).save(file, 'PNG')
