import shutil

import numpy as np
import pytest
import torch

from mmi2v.clips.reading import ClipShape
from mmi2v.datasets.feature_cache import FeatureCache
from mmi2v.fileio.domains import list_unlabelled
from mmi2v.fileio.scan import scan
from mmi2v.fileio.store import FrameStore
from mmi2v.labelling.features import FeatureSettings
from mmi2v.models import FrozenFrames


@pytest.fixture
def features(tmp_path):
    """Gives a folder's features, and the number of files that had to be encoded for them."""
    store = FrameStore(tmp_path / 'cache', keeps_frames=False)

    def get(folder, weights_seed=0, scale=1.0):
        torch.manual_seed(weights_seed)
        backbone, calls = FrozenFrames(architecture='test_resnet').eval(), []
        backbone.encoder.register_forward_hook(lambda *_: calls.append(1))
        settings = FeatureSettings(3, dict(plain=[dict(type='CropClip', scale=scale)]))
        cache = FeatureCache(settings, backbone, store, ClipShape(size=32))
        found = cache.features(scan(list_unlabelled(folder), store, ''), ['plain'], '')
        return np.stack([views['plain'] for views in found]), len(calls)

    return get


def test_features_are_kept_until_the_file_the_weights_or_the_view_change(clips, tmp_path, features):
    folder = shutil.copytree(clips / 'target', tmp_path / 'videos')
    first, encoded = features(folder)
    assert encoded == 7 and first.shape[:2] == (7, 3)
    assert features(folder)[1] == 0
    assert features(folder, weights_seed=1)[1] == features(folder, scale=0.5)[1] == 7

    shutil.copy2(clips / 'source/left/000.mp4', folder / '000.mp4')
    second, encoded = features(folder)
    assert encoded == 1 and (second[0] != first[0]).any() and (second[1:] == first[1:]).all()
