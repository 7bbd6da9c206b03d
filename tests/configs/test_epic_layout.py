import cv2
import numpy as np
from support import rows, stand_in, train


def test_two_streams_train_on_segments_of_raw_frames_with_stored_flow(tmp_path):
    rng = np.random.default_rng(0)
    for kitchen in ('P08', 'P01'):
        video = f'{kitchen}/{kitchen}_01'
        for folder, count in (
            (f'rgb/{video}', 24),
            (f'flow/{video}/u', 12),
            (f'flow/{video}/v', 12),
        ):
            (tmp_path / folder).mkdir(parents=True)
            for number in range(1, count + 1):
                pixels = rng.integers(256, size=(40, 56, 3), dtype=np.uint8)
                cv2.imwrite(str(tmp_path / folder / f'frame_{number:010}.jpg'), pixels)
        segments = [f'rgb/{video},{6 * k},{6 - k},{("take", "put")[k % 2]}\n' for k in range(4)]
        (tmp_path / f'{kitchen}.csv').write_text('path,offset,frames,label\n' + ''.join(segments))

    lists = dict(source='P08', target='P01', answers='P01')
    options = {f'data.{key}': str(tmp_path / f'{name}.csv') for key, name in lists.items()}
    options |= {'cache_dir': str(tmp_path / 'cache'), 'report': True}
    metrics = train(
        stand_in('dirp/i3d_two_stream_epic_d1_d2.py', tmp_path, options), tmp_path / 'run'
    )
    assert metrics['scored'] == 4 and 'flow_intra' in metrics['stages']['train']['last_logged']
    assert rows(tmp_path / 'run/predictions.csv')[1]['path'] == 'rgb/P01/P01_01@6+5'
    assert not (tmp_path / 'cache/flow').exists()
