import pytest
from review.made_up_folder import make_catalogue, make_folder

from mmi2v.review.server import make_app, open_review


@pytest.fixture(scope='session')
def catalogue(tmp_path_factory):
    return make_catalogue(tmp_path_factory.mktemp('media'))


@pytest.fixture
def folder(tmp_path, catalogue):
    return make_folder(tmp_path / 'run', catalogue)


@pytest.fixture
def keys(catalogue):
    """By the name of each video and window, without its suffix."""
    return {entry.segment.name.replace('.avi', ''): entry.key for entry in catalogue.entries}


@pytest.fixture
def client(folder):
    return make_app(open_review(folder), 'T').test_client()
