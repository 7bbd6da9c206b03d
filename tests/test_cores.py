import pytest

from mmi2v import cores


@pytest.mark.parametrize(
    'contents, expected',
    [(['max 100000\n'], 64), (['250000 100000\n'], 3), (['-1\n', '100000\n'], 64), (['5', '9'], 1)],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, contents, expected):
    files = [tmp_path / str(number) for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_text(content)
    monkeypatch.setattr(cores, '_QUOTA_FILES', [[tmp_path / 'absent'], files])
    monkeypatch.setattr(cores.os, 'sched_getaffinity', lambda _: range(64))
    assert cores.usable_cores() == expected
