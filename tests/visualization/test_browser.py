import html
import json
import os
import re
import shutil
import subprocess

import pytest
from visualization.made_up_run import HOSTILE, run_named

from mmi2v.visualization.report import render_report

CHROMIUM = shutil.which('chromium')
FLAGS = [
    '--headless',
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--allow-file-access-from-files',
]
# The report forbids scripts, so a page around it measures what the browser made of it.
PROBE = """<!DOCTYPE html><meta charset="utf-8"><pre></pre>
<iframe src="report.html" width="1200"></iframe><iframe src="report.html" width="400"></iframe>
<script>onload = () => {
  const pages = [...document.querySelectorAll('iframe')].map(frame => frame.contentDocument);
  const all = selector => [...pages[0].querySelectorAll(selector)];
  document.querySelector('pre').textContent = JSON.stringify({
    heading: all('h1')[0].innerText,
    tooltips: all('bdi[title]').map(name => name.title),
    scripts: all('script').length,
    figures: all('#summary dd b').map(figure => figure.innerText),
    imageWidths: all('img').map(image => image.naturalWidth),
    barsDrawn: all('#classes rect').map(bar => bar.getBoundingClientRect().width > 0),
    plotsDrawn: all('.scatter svg').map(plot => plot.getBBox().width > 0),
    overflow: pages.map(({documentElement: root}) => root.scrollWidth - root.clientWidth),
  });
}</script>"""


def inspect_in_chromium(folder, page):
    assert CHROMIUM, 'Install chromium: CI must not skip this test.'
    (folder / 'report.html').write_text(page, encoding='utf-8')
    (folder / 'probe.html').write_text(PROBE)
    command = [CHROMIUM, *FLAGS, f'--user-data-dir={folder / "profile"}']
    if hasattr(os, 'geteuid') and os.geteuid() == 0:
        command.append('--no-sandbox')  # Chromium won't start as root with it on
    command += ['--dump-dom', (folder / 'probe.html').as_uri()]
    result = subprocess.run(command, capture_output=True, encoding='utf-8', timeout=120)
    found = re.search('<pre>(.+)</pre>', result.stdout)
    assert found, result.stderr
    return json.loads(html.unescape(found[1]))


@pytest.mark.skipif(not CHROMIUM and 'CI' not in os.environ, reason='chromium is not installed')
def test_chromium_draws_the_page_and_keeps_a_hostile_name_as_text(tmp_path):
    name = f'{HOSTILE} 猫 {"W" * 45}'
    seen = inspect_in_chromium(tmp_path, render_report(run_named(name)))
    assert set(seen.pop('tooltips')) == {name}
    assert seen == dict(
        heading=name,
        scripts=0,
        figures=['50.0%', '50%', '2', '0', '0', '1'],
        imageWidths=[32, 32, 32, 32],
        barsDrawn=[True, False],
        plotsDrawn=[True, True],
        overflow=[0, 0],
    )
