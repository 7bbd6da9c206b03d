import os

import pytest
from hypothesis import settings

# Tests run side by side, one on each core.
os.environ['OMP_NUM_THREADS'] = '1'
os.environ['HF_HUB_OFFLINE'] = '1'

settings.register_profile('seeded', derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile('seeded')


@pytest.fixture(scope='session', autouse=True)
def _own_cache(tmp_path_factory):
    os.environ['MMI2V_CACHE'] = str(tmp_path_factory.mktemp('cache'))


@pytest.fixture(scope='session')
def shapes(tmp_path_factory):
    """16 photos to 11 videos: an odd number, which ranks can't share evenly."""
    from mmi2v.demo.drawing import draw_shapes

    root = draw_shapes(tmp_path_factory.mktemp('shapes'), photos=4, videos=3)
    (root / 'target' / '011.mp4').unlink()
    return root


@pytest.fixture(scope='session')
def clips(tmp_path_factory):
    """8 videos to 7 videos."""
    from mmi2v.demo.drawing import draw_motions

    root = draw_motions(tmp_path_factory.mktemp('clips'), source=2, target=2)
    (root / 'target' / '007.mp4').unlink()
    return root


@pytest.fixture(scope='session')
def motions(tmp_path_factory):
    """Enough videos to learn from, whose classes differ only in the order of their frames."""
    from mmi2v.demo.drawing import draw_motions

    return draw_motions(tmp_path_factory.mktemp('motions'), source=20, target=12)


@pytest.fixture(scope='session')
def lists(clips, tmp_path_factory):
    """The drawn clips as mmaction lists. The target's labels stand in for pseudo-labels."""
    from support import rows

    folder = tmp_path_factory.mktemp('lists')
    classes = sorted(path.name for path in (clips / 'source').iterdir())
    source = [(path, path.parent.name) for path in sorted(clips.glob('source/*/*'))]
    target = [(clips / 'target' / r['path'], r['label']) for r in rows(clips / 'answers.csv')[:7]]
    parts = dict(source=source, target=target, selected=target[:4], rest=target[4:])
    for name, pairs in parts.items():
        lines = (f'{path} {classes.index(label)}\n' for path, label in pairs)
        (folder / f'{name}.txt').write_text(''.join(lines))
    marked = (f'{path},{label},{int(at < 4)}\n' for at, (path, label) in enumerate(target))
    (folder / 'marked.csv').write_text('path,label,selected\n' + ''.join(marked))
    return folder
