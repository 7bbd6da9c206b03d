import io
import shutil
import subprocess
import sys
from dataclasses import replace

import av
import pytest
from PIL import Image
from review.made_up_folder import given, make_folder

from mmi2v.errors import InputError
from mmi2v.fileio.keeping import write_keeping
from mmi2v.review.server import make_app, open_review


def with_first_video_at(path, catalogue, folder):
    first, *rest = catalogue.videos
    moved = replace(first, segment=replace(first.segment, path=path))
    make_folder(folder, replace(catalogue, videos=[moved, *rest]))


@pytest.mark.parametrize(
    ('address', 'headers'),
    [
        ('/label', {}),
        ('/t/label', {}),
        ('/é/label', {}),
        ('/T/label', {'Host': 'rebound.example'}),
        ('/T/label', {'Origin': 'http://localhost:1'}),
        ('/T/label', {'Origin': 'null'}),
        ('/T/label', {'Sec-Fetch-Site': 'same-site', 'Sec-Fetch-Dest': 'document'}),
    ],
)
def test_strangers_are_refused(client, folder, keys, address, headers):
    answer = client.post(address, data=dict(keys=keys['a'], label='dog'), headers=headers)
    assert answer.status_code == 403 and given(folder) == []


def test_a_tunnel_and_a_clicked_link_are_let_in_but_no_embedding(client, keys):
    def status(address, kind):
        headers = {'Host': 'localhost:9', 'Sec-Fetch-Site': 'cross-site', 'Sec-Fetch-Dest': kind}
        return client.get(address, headers=headers).status_code

    assert status('/T/browse', 'document') == 200
    assert status('/T/browse', 'iframe') == status(f'/T/still/{keys["a"]}', 'image') == 403


def test_a_piece_of_a_recording_has_the_frames_of_its_time(client, keys):
    with av.open(io.BytesIO(client.get(f'/T/film/{keys["long"]}?piece=2').data)) as film:
        assert film.duration / av.time_base == pytest.approx(7.5, abs=0.05)
        for frame in film.decode(video=0):
            red = frame.to_ndarray(format='rgb24')[:8, :, 0].mean()
            assert red == pytest.approx(8 * (15 + frame.time), abs=5)
    still = Image.open(io.BytesIO(client.get(f'/T/still/{keys["long"]}?at=25').data))
    assert still.getpixel((4, 4))[0] == pytest.approx(200, abs=3)
    assert client.get(f'/T/film/{keys["long"]}?piece=4').status_code == 400
    assert client.get(f'/T/film/{keys["a"]}', headers={'Range': 'bytes=5-'}).status_code == 206


def test_films_are_made_with_an_empty_cache_too(folder, keys, tmp_path, monkeypatch):
    monkeypatch.setenv('MMI2V_CACHE', str(tmp_path / 'empty'))
    client = make_app(open_review(folder), 'T').test_client()
    assert client.get(f'/T/film/{keys["long@3-5s"]}').mimetype == 'video/webm'


def test_a_moved_video_says_what_to_do(client, folder, catalogue, keys, tmp_path):
    with_first_video_at(tmp_path / 'gone.avi', catalogue, folder)
    page = client.get(f'/T/video/{keys["a"]}').text
    assert f'no longer at {tmp_path}/gone.avi' in page and 'mmi2v adapt' in page
    shutil.copy(catalogue.videos[0].segment.path, tmp_path / 'gone.avi')
    assert '<video' in client.get(f'/T/video/{keys["a"]}').text


def test_a_sent_folder_shows_no_file_but_its_own_videos(client, folder, catalogue, keys, tmp_path):
    (tmp_path / 'secret.txt').write_text('secret words\n' * 99)
    for private in (tmp_path / 'secret.txt', catalogue.videos[1].segment.path):
        with_first_video_at(private, catalogue, folder)
        for kind in ('film', 'still'):
            answer = client.get(f'/T/{kind}/{keys["a"]}')
            assert answer.status_code == 400 and 'has changed since' in answer.text
    for address in ('static/../server.py', 'download/config.py', 'still/..%2Fsecret.txt'):
        assert client.get(f'/T/{address}').status_code in (400, 404)
    (folder / 'added_classes.txt').symlink_to(tmp_path / 'secret.txt')
    with pytest.raises(InputError, match='link to a file outside'):
        open_review(folder)


@pytest.mark.parametrize('is_exported_here', [False, True])
def test_a_sent_config_is_never_run(client, folder, tmp_path, is_exported_here):
    text = f'open({str(tmp_path / "ran")!r}, "w")'
    if is_exported_here:
        write_keeping(tmp_path / 'export/config.py', text)
    (folder / 'config.py').write_text(text if is_exported_here else f'# format_version: 2\n{text}')
    assert 'mmi2v adapt' in client.post('/T/retrain').json['error']
    assert not client.get('/T/state').json['is_busy'] and not (tmp_path / 'ran').exists()


@pytest.mark.parametrize(
    ('name', 'message'),
    [
        ('notes.txt', 'no finished run'),
        ('predictions.csv', 'upgrades'),
        ('.catalogue.npz', 'damaged'),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(tmp_path, name, message):
    (tmp_path / name).write_text('path,label\n')
    with pytest.raises(InputError, match=message):
        open_review(tmp_path)


def test_the_page_opens_without_torch():
    program = 'import sys, mmi2v.cli, mmi2v.review.server; assert "torch" not in sys.modules'
    subprocess.run([sys.executable, '-c', program], check=True)
