import base64
import math

import cv2
import numpy as np
from visualization.made_up_run import frame, page_of, part, run, text, texts, video

from mmi2v.errors import InputError
from mmi2v.visualization.gallery import scored_frames
from mmi2v.visualization.report_data import Strip


def decode(image):
    encoded = base64.b64decode(image.get('src').removeprefix('data:image/jpeg;base64,'))
    return cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]


def test_only_the_shown_videos_are_decoded_and_each_once():
    videos = [video('bad', None, 0.0), *(video(f'v{n}', 'cat', 1 - n / 100) for n in range(1, 50))]
    videos[3] = video('v3', 'cat', math.nan)
    decoded = []

    def thumbnail(position):
        decoded.append(position)
        return frame((5 * position, 0, 100), (720, 1280))

    section = part(page_of(run(videos=videos, thumbnail=thumbnail)), 'uncertain')
    assert sorted(decoded) == [1, 3, 26, *range(39, 50)]  # also the surest and a middling one
    assert texts(section, './/figcaption')[:2] == ['cat – v3', 'cat 51% v49']
    picture = decode(section.findall('.//img')[1])
    assert picture.shape == (112, 200, 3)
    np.testing.assert_allclose(picture[0, 0], (245, 0, 100), atol=4)


def test_a_video_that_has_gone_keeps_its_card():
    def thumbnail(position):
        raise InputError('no video stream can be opened in it')

    section = part(page_of(run(thumbnail=thumbnail)), 'uncertain')
    assert texts(section, './/figure')[0] == 'No picture cat 60% ✗ Answer: dog b.mp4'


def test_strip_marks_the_frames_with_high_scores():
    strip = Strip(
        video('a', 'cat', 0.9), [0, 7, 9], [frame(size=(1, 999))] * 3, [0.1, 0.85, math.nan]
    )
    section = part(page_of(run(strips=[strip])), 'outliers')
    assert texts(section, './/figure') == ['#0 0.10', '#7 0.85', '#9 –']
    assert texts(section, './/figure[@class="marked"]') == ['#7 0.85']
    assert 'How unlike the source a frame is.' in text(section)


def test_a_thinned_strip_keeps_its_ends_and_each_frames_score():
    indices = list(range(100))
    frames = scored_frames(
        Strip(video('a', 'cat', 1), indices, [frame()] * 100, np.arange(100) / 100)
    )
    assert [(shown.index, shown.score) for shown in frames] == [
        (index, index / 100) for index in range(0, 100, 9)
    ]
