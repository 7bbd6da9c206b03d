"""Run by test_format_1.py on the source of 0.1.0: makes a work folder of each recipe."""

import contextlib
import importlib.util
import pkgutil
import shutil
import sys
from pathlib import Path

from support import stand_in, train

import mmi2v
from mmi2v.datasets import BatchDataset

pkgutil.find_loader = importlib.util.find_spec  # 0.1.0 ran on a Python that had it
shapes, clips, out = map(Path, sys.argv[1:])
for recipe in ('auto', 'omrs', 'omrs-small', 'dirp', 'dirp-small'):
    data = clips if 'dirp' in recipe else shapes
    train(stand_in(f'recipes/{recipe}.py', data, steps=60 if recipe == 'auto' else 3), out / recipe)
mmi2v.export(out / 'omrs-small')

# One whose correction has been trained on already.
shutil.copytree(out / 'auto', out / 'corrected')
labels = out / 'corrected/source/pseudo_labels.csv'
header, first, *rest = labels.read_text().splitlines(keepends=True)
old = first.split(',')[1]
labels.write_text(''.join([header, first.replace(old, 'disc' if old == 'ring' else 'ring'), *rest]))
train(stand_in('recipes/auto.py', shapes, steps=60), out / 'corrected')

# One that broke off in its second stage.
load = BatchDataset.__getitem__


def breaking(self, draw):
    if 'pseudo' in draw.indices and draw.step == 2:
        raise KeyboardInterrupt
    return load(self, draw)


BatchDataset.__getitem__ = breaking
with contextlib.suppress(KeyboardInterrupt):
    every_step = {'default_hooks.checkpoint.interval': 1}
    train(stand_in('recipes/omrs-small.py', shapes, every_step, steps=3), out / 'broken')
