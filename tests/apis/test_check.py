import os
import shutil

import pytest
from fileio.media_files import make_frames, make_photo, make_video, start_python, touch

from mmi2v.apis.check import check
from mmi2v.errors import InputError
from mmi2v.fileio.cache import cache_sizes

REPORT = """\
Source: source
  4 photos
  2 videos of 3 to 6 frames (median 3)
  Classes (2):
          2  jump
          4  run
  Unreadable (1):
    run/empty.jpg: the file is empty
  Copies under different labels (1):
    jump/a.jpg (jump) = run/a.jpg (run)
  Copies (1):
    run/b.jpg = run/c.jpg
Target: target
  2 videos of 4 to 6 frames (median 4)
  1 raw-frame clip of 2 frames
  Without an answer (1):
    clip
  Classes (2):
          0  jump
          2  run
  Used, with a note (1):
    cut.avi: cut short: 4 frames decode
In both domains (1):
  run/v.mp4 = v.mp4
The data can be used."""


@pytest.fixture(scope='module')
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp('data')
    for name, index in (('jump/a', 1), ('run/a', 1), ('run/b', 2), ('run/c', 2)):
        make_photo(root / f'source/{name}.jpg', index)
    touch(root, 'source/run/empty.jpg')
    make_video(root / 'source/jump/v.mp4', range(3))
    cut = make_video(root / 'target/cut.avi', range(4))
    os.truncate(cut, cut.stat().st_size - 8)
    shutil.copy(make_video(root / 'source/run/v.mp4'), root / 'target')
    make_frames(root / 'target/clip', [1, 2])
    (root / 'answers.csv').write_text('path,label\nv.mp4,run\ncut.avi,run\n')
    return root


@pytest.fixture(autouse=True)
def inside_root(root, monkeypatch):
    monkeypatch.setenv('MMI2V_CACHE', str(root / 'cache'))
    monkeypatch.chdir(root)


@pytest.mark.parametrize('paths', [['.'], ['source', 'target']])
def test_the_whole_report_with_no_frame_stored(root, paths):
    result = check(paths, 'answers.csv')
    assert (result.text, result.ok) == (REPORT, True)
    assert cache_sizes(root / 'cache')['frames'] == 0


@pytest.mark.parametrize(
    ('path', 'start'),
    [
        ('source', 'Source: source\n  4 photos\n'),
        ('target', 'Target: target\n  2 videos of 4 to 6 frames (median 4)\n  1 raw-frame clip'),
        ('target/v.mp4', 'Target: target/v.mp4\n  1 video of 6 frames\n'),
        ('labelled.txt', 'Source: labelled.txt\n  2 photos\n  Classes (2):\n'),
        ('unlabelled.txt', 'Target: unlabelled.txt\n  1 video of 6 frames\n'),
        ('frames', 'Target: frames\n  2 raw-frame clips of 2 frames\n'),
    ],
)
def test_one_path_of_each_form(root, path, start):
    (root / 'labelled.txt').write_text('source/run/a.jpg 0\nsource/run/b.jpg 1\n')
    (root / 'unlabelled.txt').write_text('target/v.mp4\n')
    for first in (1, 3) if path == 'frames' else ():
        make_frames(root / f'frames/{first}', [first, first + 1])
    result = check([path])
    assert result.ok and result.text.startswith(start)


def test_names_alone_and_answers_of_none(root):
    (root / 'names.txt').write_text('jump\nrun\n')
    (root / 'none.csv').write_text('v.mp4,none\ncut.avi,run\n')
    result = check(['names.txt', 'target'], 'none.csv')
    assert result.ok and 'only the default recipe takes (2):\n    jump\n    run\n' in result.text
    assert '1  run\n          1  none\n' in result.text


def test_answers_alone_give_the_classes():
    assert '  Classes (1):\n          2  run\n' in check(['target'], 'answers.csv').text


def test_every_refusal_and_every_unreadable_file_is_reported(root):
    (root / 'one_based.txt').write_text('source/run/a.jpg 1\nsource/run/b.jpg 2\n')
    (root / 'missing.txt').write_text(''.join(f'{number}.mp4\n' for number in range(60)))
    result = check(['one_based.txt', 'missing.txt'])
    findings, refusals = result.text.split('Training would refuse this data:')
    assert not result.ok
    assert findings.count('.mp4: no such file or directory') == 60
    assert 'one_based.txt:1: the labels run from 1 to 2' in refusals
    assert '60 of the 60 files of the target are unreadable' in refusals


def test_a_wrong_answer_is_a_refusal(root):
    (root / 'wrong.csv').write_text('v.mp4,ran\n')
    result = check(['.'], 'wrong.csv')
    assert not result.ok and "wrong.csv:1: 'ran' is not a class. Did you mean 'run'?" in result.text


def test_wrong_arguments_are_errors():
    with pytest.raises(InputError, match='gone is missing'):
        check(['gone'])
    with pytest.raises(InputError, match='not 3 paths'):
        check(['source'] * 3)


def test_torch_is_not_imported():
    program = 'import sys, mmi2v.apis.check; print("torch" in sys.modules)'
    assert start_python(program).communicate()[0] == 'False\n'
