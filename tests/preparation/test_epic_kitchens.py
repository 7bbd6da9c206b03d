import shutil

import pytest
from preparation.stand_ins import make_kitchen, read_rows, table_pickle, write_segments

from mmi2v.errors import InputError
from mmi2v.preparation import prepare_tasks
from mmi2v.preparation.epic_kitchens import read_segments


def prepare(root, **options):
    make_kitchen(root / 'epic', 'D1', 'P08', **options)
    make_kitchen(root / 'epic', 'D2', 'P01')
    prepare_tasks(['epic_d1_d2'], root, root)
    return root / 'epic_d1_d2'


def test_rows_are_segments_counted_from_zero(tmp_path, capsys):
    out = prepare(tmp_path)
    assert read_rows(out / 'source.csv')[:3] == [
        ['path', 'offset', 'frames', 'label'],
        ['../epic/rgb/P08/P08_91', '0', '4', 'take'],
        ['../epic/rgb/P08/P08_91', '10', '4', 'put'],
    ]
    header, *_, last = read_rows(out / 'test.csv')
    assert (header, last) == (['path', 'offset', 'frames'], ['../epic/rgb/P01/P01_92', '70', '4'])
    assert len(read_rows(out / 'answers.csv')) == 1 + 16
    assert 'flow' not in capsys.readouterr().err.replace(str(tmp_path), '')


def test_the_download_scripts_layout_without_flow(tmp_path, capsys):
    out = prepare(tmp_path, layout='{split}/{kitchen}', flow=False)
    assert read_rows(out / 'source.csv')[1][0] == '../epic/rgb/train/D1/P08_91'
    warnings = capsys.readouterr().err
    assert 'epic/flow/train/D1/P08_91' in warnings and 'P01' not in warnings


def test_a_segment_annotated_twice_keeps_both_verbs(tmp_path, capsys):
    rows = read_rows(prepare(tmp_path, extra=[('P08_91', 11, 15, 2)]) / 'source.csv')
    assert (rows[2][1:], rows[-1][1:]) == (['10', '4', 'put'], ['11', '3', 'open'])
    assert 'P08_91 at offset 10' in capsys.readouterr().out


def test_missing_videos_and_frames_are_named(tmp_path):
    shutil.rmtree(prepare(tmp_path))
    shutil.rmtree(tmp_path / 'epic/rgb/P01/P01_92')
    (tmp_path / 'epic/rgb/P08/P08_91/frame_0000000074.jpg').unlink()
    with pytest.raises(InputError, match='(?s)1 of the 8.*0074.jpg.*8 of the 16.*P01/P01_92$'):
        prepare_tasks(['epic_d1_d2'], tmp_path, tmp_path)
    assert not (tmp_path / 'epic_d1_d2').exists()


@pytest.mark.parametrize('row', [('v', 0, 5, 0), ('v', 5, 5, 0), ('v', 1, 5, 8), ('v', 1, 5, -1)])
def test_an_impossible_row_is_named(tmp_path, row):
    write_segments(tmp_path / 't.pkl', [('v', 1, 5, 0), row])
    with pytest.raises(InputError, match='t.pkl, row 2'):
        read_segments(tmp_path / 't.pkl')


def test_a_missing_column_is_named(tmp_path):
    table = table_pickle(dict(start_frame=[1], stop_frame=[5]), dict(video_id=['v']))
    (tmp_path / 't.pkl').write_bytes(table)
    with pytest.raises(InputError, match='lacks the columns.*verb_class'):
        read_segments(tmp_path / 't.pkl')
