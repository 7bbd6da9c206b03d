"""Tiny archives in the real ones' formats, with made-up file names."""

import csv
import pickle
import struct

from mmi2v.preparation.tasks import VERBS, known_classes

HMDB_NAMES = {'1': '#1_a,b_&_(c);_{}.avi', '2': '-[d]!_{}.avi', '0': 'spare_{}.avi'}


def put(path, text=''):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def read_rows(path):
    with path.open(newline='') as file:
        return list(csv.reader(file))


def make_ucf101(root):
    """Two train videos and one test video a class. Classes are numbered from Z to A."""
    classes = list(enumerate(sorted(known_classes('ucf101'), reverse=True), 1))
    train = [(f'{name}/{stem}.avi', number) for number, name in classes for stem in 'ab']
    test = [f'{name}/c.avi' for _, name in classes]
    for video in [video for video, _ in train] + test:
        put(root / 'UCF-101' / video)
    splits = root / 'ucfTrainTestlist'
    put(splits / 'classInd.txt', ''.join(f'{number} {name}\r\n' for number, name in classes))
    put(splits / 'trainlist01.txt', ''.join(f'{video} {number}\r\n' for video, number in train))
    put(splits / 'testlist01.txt', ''.join(f'{video}\r\n' for video in test))


def make_hmdb51(root):
    """One train, one test and one unused video a class, with no folder around the classes."""
    for label in known_classes('hmdb51'):
        names = {tag: name.format(label) for tag, name in HMDB_NAMES.items()}
        for name in names.values():
            put(root / label / name)
        lines = ''.join(f'{name} {tag} \n' for tag, name in names.items())
        put(root / 'testTrainMulti_7030_splits' / f'{label}_test_split1.txt', lines)


def make_stanford40(root):
    for action in known_classes('stanford40'):
        for number, split in enumerate(('train', 'test'), 1):
            put(root / 'JPEGImages' / f'{action}_00{number}.jpg')
            put(root / 'ImageSplits' / f'{action}_{split}.txt', f'{action}_00{number}.jpg\n')


def make_image_folders(root, classes):
    for label in classes:
        for name in ('one.JPG', '._one.JPG', 'Thumbs.db'):
            put(root / label / name)


def make_kitchen(root, kitchen, participant, layout='{participant}', flow=True, extra=()):
    """One video a split, in which verb k takes frames 10k + 1 to 10k + 4."""
    for number, split in enumerate(('train', 'test'), 91):
        video = f'{participant}_{number}'
        rows = [(video, 10 * verb + 1, 10 * verb + 5, verb) for verb in range(len(VERBS))]
        write_segments(root / f'{kitchen}_{split}.pkl', rows + list(extra) * (split == 'train'))
        folder = layout.format(participant=participant, split=split, kitchen=kitchen)
        for frame in range(1, 75):
            put(root / 'rgb' / folder / video / f'frame_{frame:010d}.jpg')
        for axis in 'uv' * flow:
            for frame in range(1, 38):
                put(root / 'flow' / folder / video / axis / f'frame_{frame:010d}.jpg')


def write_segments(path, rows):
    videos, starts, stops, verbs = zip(*rows, strict=True)
    numbers = dict(start_frame=starts, stop_frame=stops, verb_class=verbs)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(table_pickle(numbers, dict(video_id=videos)))


class Opcodes(bytes):
    """Part of a pickle. They are put together by hand, so that the tests need no pandas."""


def _push(value):
    if isinstance(value, Opcodes):
        return value
    if isinstance(value, dict):
        return b'(' + b''.join(_push(key) + _push(item) for key, item in value.items()) + b'd'
    if isinstance(value, tuple | list):
        return b'(' + b''.join(map(_push, value)) + (b't' if isinstance(value, tuple) else b'l')
    return pickle.dumps(value, protocol=3)[2:-1]


def _global(name):
    return Opcodes('c{}\n{}\n'.format(*name.rsplit('.', 1)).encode())


def _call(name, *arguments, state=None, opcode=pickle.REDUCE):
    build = b'' if state is None else _push(state) + pickle.BUILD
    return Opcodes(_global(name) + _push(arguments) + opcode + build)


def _array(shape, kind, data):
    order = '<' if kind == 'i8' else '|'
    dtype = _call('numpy.dtype', kind, 0, 1, state=(3, order, None, None, None, -1, -1, 0))
    arguments = _global('numpy.ndarray'), (0,), b'b'
    state = (1, shape, dtype, False, data)
    return _call('numpy.core.multiarray._reconstruct', *arguments, state=state)


def _index(names):
    fields = dict(data=_array((len(names),), 'O8', list(names)), name=None)
    module = 'pandas.core.indexes.base'
    return _call(f'{module}._new_Index', _global(f'{module}.Index'), fields)


def table_pickle(numbers, texts):
    """A DataFrame with these columns, as pandas 1.0 pickles it."""
    integers = [value for column in numbers.values() for value in column]
    strings = [value for column in texts.values() for value in column]
    length = len(strings) // len(texts)
    blocks = [
        _array((len(numbers), length), 'i8', struct.pack(f'<{len(integers)}q', *integers)),
        _array((len(texts), length), 'O8', strings),
    ]
    state = ([_index([*numbers, *texts])], blocks, [_index(numbers), _index(texts)], {})
    new = pickle.NEWOBJ
    manager = _call('pandas.core.internals.managers.BlockManager', state=state, opcode=new)
    table = _call('pandas.core.frame.DataFrame', state=dict(_data=manager), opcode=new)
    return b'\x80\x03' + table + pickle.STOP
