"""Draw what each branch of a config feeds the model: one picture a branch, one row a sample."""

import argparse
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from mmi2v.clips.reading import ClipReader, ClipShape
from mmi2v.datasets.pipeline import Pipeline, clips_of
from mmi2v.errors import exit_on_error, require_choice
from mmi2v.fileio.domains import list_domains, load_domain
from mmi2v.fileio.keeping import write_keeping
from mmi2v.labelling.features import FeatureSettings
from mmi2v.options import add_cfg_options
from mmi2v.seeds import derive_seed
from mmi2v.stages.settings import RunSettings, StageSettings
from mmi2v.workflow.config.files import load_config, merge_options
from mmi2v.workflow.config.resolving import resolve

_MOST_FRAMES = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('config')
    add('--out', type=Path, default=Path('work_dirs/views'), help='default: work_dirs/views')
    add('--stage', help='default: all')
    add('--samples', type=int, default=6, help='rows in each picture (default: 6)')
    add_cfg_options(parser)
    given = parser.parse_args()
    config = load_config(given.config)
    merge_options(config, given.cfg_options)
    run = resolve(config)
    for stage in [given.stage] if given.stage else run.stages:
        require_choice('--stage', stage, run.stages)
        for name, domain, pipeline in pixel_pipelines(run.stages[stage]):
            png = io.BytesIO()
            draw(run, stage, domain, pipeline, name, given.samples).save(png, 'PNG')
            write_keeping(given.out / f'{stage}-{name}.png', png.getvalue())
            print(given.out / f'{stage}-{name}.png')


def pixel_pipelines(stage: StageSettings) -> Iterator[tuple[str, str, Pipeline]]:
    """By name and domain. A branch of cached features gives the views that they are made from."""
    steps = {
        name: (stage.samples[branch.samples].domain, branch.pipeline)
        for name, branch in stage.branches.items()
    }
    for name, (domain, transforms) in (steps | dict(test=('target', stage.test_pipeline))).items():
        pipeline = Pipeline(transforms)
        if not pipeline.cached_views:
            yield name, domain, pipeline
        for view in sorted(pipeline.cached_views):
            cached = FeatureSettings(**stage.feature_cache or {}).pixel_pipeline(view)
            yield f'{name}-{view}', domain, Pipeline(cached)


def draw(
    run: RunSettings, stage: str, domain: str, pipeline: Pipeline, name: str, samples: int
) -> Image.Image:
    """Every branch of a domain shows the same samples."""
    listing = list_domains(run.data)
    listed = listing.source if domain == 'source' else listing.target
    chosen = np.random.default_rng(run.seed).permutation(len(listed))[:samples]
    store = replace(run.store(with_flow=False), keeps_frames=False)
    rows = []
    for segment in load_domain([listed[at] for at in chosen], store, f'the {domain}').segments:
        seed = derive_seed(run.seed, segment.digest)
        reader = ClipReader(segment, store)
        results = pipeline(
            reader, ClipShape(**run.stages[stage].clip), seed, derive_seed(seed, name)
        )
        clip = clips_of(results)['rgb'][0].byte().numpy()
        shown = np.linspace(0, len(clip) - 1, min(len(clip), _MOST_FRAMES)).round().astype(int)
        rows.append(np.hstack(list(clip[shown])))
    width = max(row.shape[1] for row in rows)
    padded = [np.pad(row, ((0, 2), (0, width - row.shape[1]), (0, 0))) for row in rows]
    return Image.fromarray(np.vstack(padded))


if __name__ == '__main__':
    with exit_on_error():
        main()
