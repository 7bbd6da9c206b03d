import os
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright
from review.made_up_folder import CLIPS, HOSTILE, given, served
from support import rows, stand_in, train

CHROMIUM = shutil.which('chromium')
FLAGS = ['--disable-gpu', '--disable-quic']

pytestmark = pytest.mark.skipif(
    not CHROMIUM and 'CI' not in os.environ, reason='chromium is not installed'
)
expect.set_options(timeout=60_000)


@pytest.fixture(scope='module')
def browser():
    assert CHROMIUM, 'Install chromium: CI must not skip these tests.'
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser):
    """It fails the test if a script does, or if the page asks for anything from elsewhere."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on('pageerror', lambda error: faults.append(error))
        page.on('request', lambda sent: '//127.0.0.1:' in sent.url or faults.append(sent.url))
        yield page
    assert faults == []


def press(page, key):
    """A key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, text):
    with page.expect_navigation():
        page.get_by_text(text, exact=True).first.click()


def until_playing(page):
    expect(page.locator('.screen img')).to_be_hidden()
    expect(page.locator('#player video')).to_have_js_property('videoWidth', 48)
    expect(page.locator('#clock')).not_to_have_text(page.inner_text('#clock'))


def test_keys_label_the_suggested_videos_and_a_kill_loses_nothing(page, folder):
    with served(folder) as (link, server):
        page.goto(link)
        until_playing(page)
        press(page, 'a')
        expect(page.locator('#notice')).to_have_text('Saved b.avi: cat')
        press(page, '1')
        press(page, 'u')
        expect(page.locator('h1')).to_have_text('c.avi')
        press(page, 'n')
        page.keyboard.type('tdo')
        press(page, 'Enter')
        expect(page.locator('h1')).to_have_text(CLIPS[4])
        expect(page.locator('#verdict bdi')).to_have_attribute('title', HOSTILE)
        assert page.title() == 'run · mmi2v review'
        server.kill()
        server.wait()
        page.keyboard.press('a')
        expect(page.locator('#notice')).to_contain_text('Not saved')
    assert given(folder) == [('b.avi', 'cat'), ('c.avi', 'none'), ('d.avi', 'dog')]


def test_many_are_labelled_at_once_and_a_sample_is_checked_in_a_narrow_window(page, folder):
    page.set_viewport_size(dict(width=360, height=700))
    with served(folder) as (link, _), page.context.new_page() as other_tab:
        other_tab.goto(f'{link}browse?status=given')
        page.goto(f'{link}browse')
        with page.expect_navigation():
            page.select_option('[name=label]', 'cat')
        page.get_by_label('Choose a.avi').check()
        page.get_by_label('Choose b.avi').check()
        press(page, '2')
        expect(other_tab.locator('#videos h2')).to_have_text('2 videos')

        click(page, 'Check')
        click(page, 'Draw the sample')
        for _ in range(3):
            expect(page.locator('#accept, #verdict, .card')).to_have_count(0)
            press(page, 'n')
        expect(page.locator('.tile.lead dd')).to_have_text('33% 1 of 3 right')

        click(page, 'Overview')
        with page.expect_download() as download:
            page.get_by_text('labels.csv').click()
        assert len(rows(download.value.path())) == 5
        for address in ('overview', 'browse', ''):
            page.goto(link + address)
            assert page.locator('html').evaluate('root => root.scrollWidth') == 360


def test_a_recording_is_scrubbed_relabelled_and_its_ends_are_dragged(page, folder, keys):
    with served(folder) as (link, _):
        page.goto(f'{link}video/{keys["long"]}')
        box = page.locator('.timeline').bounding_box()

        def point(seconds):
            return box['x'] + box['width'] * seconds / 30, box['y'] + 15

        with page.expect_navigation():
            page.mouse.click(*point(16))
        expect(page.locator('#verdict')).to_contain_text('dog')
        until_playing(page)
        assert float(page.inner_text('#clock').split()[0]) >= 16
        page.mouse.move(*point(20))
        page.mouse.down()
        page.mouse.move(*point(25), steps=3)
        page.mouse.up()
        press(page, 'a')
        assert [(row[1], round(float(row[3]))) for row in given(folder)] == [('dog', 25)]
        press(page, '1')
    ((_, label, start, end),) = given(folder)
    assert (label, float(start), round(float(end))) == ('cat', 10, 25)


def test_retraining_uses_a_new_class_without_leaving_the_page(page, shapes, tmp_path):
    train(stand_in('recipes/auto.py', shapes), tmp_path)
    with served(tmp_path) as (link, server):
        page.goto(f'{link}overview')
        page.get_by_label('New class').fill('blur')
        press(page, 'Enter')
        click(page, 'Suggested')
        name = page.inner_text('h1')
        assert name == rows(tmp_path / 'to_label.csv')[0]['path']
        assert page.locator('#alike .card').count() == 10
        assert page.locator('#examples .card').count() == 6
        press(page, '5')
        page.get_by_text('Retrain', exact=True).click()
        expect(page.locator('#videos .guide')).to_contain_text('the last run changed', timeout=2e5)

        page.goto(f'{link}browse?status=labelled')
        page.locator('.card .pick').first.check()
        press(page, '5')
        with page.expect_response('**/retrain'):
            page.get_by_text('Retrain', exact=True).click()
        server.send_signal(signal.SIGINT)  # it must finish that run first
        assert server.wait(200) == 0
    assert (tmp_path / 'model.pth').exists()
    labelled = [row for row in rows(tmp_path / 'predictions.csv') if row['status'] == 'given']
    assert [row['label'] for row in labelled] == ['blur', 'blur']
    assert name in [row['path'] for row in labelled]
