import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch
from mmaction.apis import inference_recognizer, init_recognizer
from mmaction.apis.inferencers import MMAction2Inferencer
from support import CONFIGS, as_arguments, rows, run, stand_in, stand_in_options, train

import mmi2v
from mmi2v.cli import main
from mmi2v.workflow.config.files import load_config

# mmaction2 alone, apart from the folder that its wheel lacks and the models that break its import.
WITHOUT_MMI2V = """
import json, sys, types
sys.modules['mmi2v'] = None
for name in ('drn', 'drn.drn'):
    sys.modules['mmaction.models.localizers.' + name] = types.SimpleNamespace(DRN=None, __path__=[])
import mmaction.utils.dependency as own, mmpretrain.utils.dependency as other
own.WITH_MULTIMODAL = other.WITH_MULTIMODAL = False
from mmaction.apis import inference_recognizer, init_recognizer
model = init_recognizer(sys.argv[1], sys.argv[2], 'cpu')
print(json.dumps([model.cfg.classes, inference_recognizer(model, sys.argv[3]).pred_score.tolist()]))
"""


@pytest.fixture(scope='module')
def adapted(shapes, tmp_path_factory):
    """A run of the default recipe, moved away from its data, on awkward names."""
    root = shutil.copytree(shapes, tmp_path_factory.mktemp('adapted') / 'my data')
    (root / 'source/ring').rename(root / 'source/=ring ü')
    (root / 'target/000.mp4').rename(root / 'target/-#1, 動画.MP4')
    options = stand_in_options(load_config(CONFIGS / 'recipes/auto.py'), root, steps=20)
    options = {key: value for key, value in options.items() if not key.startswith('data.')}
    main(
        [
            'adapt',
            str(root / 'source'),
            str(root / 'target'),
            '--out',
            str(root / 'out'),
            *as_arguments(options),
        ]
    )
    return (root / 'out').rename(root.parent / 'moved'), root / 'target'


def test_adapt_needs_no_answers_and_keeps_names_as_text(adapted):
    folder, target = adapted
    predictions = rows(folder / 'predictions.csv')
    assert (
        predictions[0]['path'] == './-#1, 動画.MP4' and (target / predictions[0]['path']).exists()
    )
    assert {row['label'] for row in predictions} <= {"'=ring ü", 'cross', 'disc', 'triangle'}
    metrics = json.loads((folder / 'metrics.json').read_text())
    assert 'top1' not in metrics and list(metrics['stages']) == ['source', 'adapt']
    assert '=ring ü' in (folder / 'report.html').read_text()


def test_predict_repeats_the_runs_rows_from_an_empty_cache(adapted, tmp_path, monkeypatch, capfd):
    folder, target = adapted
    monkeypatch.setenv('MMI2V_CACHE', str(tmp_path))
    (alone,), row = mmi2v.predict(folder, target / '004.mp4'), rows(folder / 'predictions.csv')[4]
    assert (row['path'], float(row['confidence'])) == ('004.mp4', alone.confidence)
    main(['predict', str(folder), str(target)])
    assert capfd.readouterr().out == (folder / 'predictions.csv').read_text()


def test_two_nodes_share_the_encoding_and_print_one_nodes_rows(adapted, tmp_path):
    folder, target = adapted
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        meeting = ['--master-addr=127.0.0.1', f'--master-port={probe.getsockname()[1]}']
    torchrun = [sys.executable, '-m', 'torch.distributed.run', '--nnodes=2', *meeting]
    nodes = [
        subprocess.Popen(
            [*torchrun, f'--node-rank={node}', '-m', 'mmi2v', 'predict', folder, target],
            env=dict(os.environ, MMI2V_CACHE=str(tmp_path / node)),
            stdout=subprocess.PIPE,
            text=True,
        )
        for node in '01'
    ]
    printed = [node.communicate(timeout=400)[0] for node in nodes]
    assert printed == [(folder / 'predictions.csv').read_text(), '']
    for made in ('features/*/*.npy', 'facts/*/*.json'):
        assert [len(list((tmp_path / node).glob(made))) for node in '01'] == [6, 5]


def test_predict_imports_no_torch_and_gives_torchs_rows(adapted, tmp_path, monkeypatch):
    folder, target = adapted
    monkeypatch.setenv('MMI2V_CACHE', str(tmp_path / 'cache'))
    script = "import sys, mmi2v.cli; sys.modules['torch'] = None; mmi2v.cli.main()"
    command = [sys.executable, '-c', script, 'predict', folder, target]
    assert subprocess.check_output(command, text=True) == (folder / 'predictions.csv').read_text()

    # Saving it again leaves the graphs out, so edited weights never meet the old ones' graphs.
    checkpoint = torch.load(folder / 'model.pth')
    torch.save(checkpoint, tmp_path / 'model.pth')
    assert mmi2v.predict(tmp_path, target) == mmi2v.predict(folder, target)
    checkpoint['state_dict']['cls_head.fc_cls.bias'][2] = 1e4
    torch.save(checkpoint, tmp_path / 'model.pth')
    assert len({row.label for row in mmi2v.predict(tmp_path, target)}) == 1


def test_a_damaged_graph_labels_nothing(adapted, tmp_path):
    content = bytearray((adapted[0] / 'model.pth').read_bytes())
    content[content.index(b'encoder.onnx') + 100_000] ^= 1
    (tmp_path / 'model.pth').write_bytes(content)
    with pytest.raises(mmi2v.InputError, match='model.pth is damaged'):
        mmi2v.predict(tmp_path, adapted[1])


def test_predict_names_what_it_cannot_read(adapted, tmp_path):
    (tmp_path / 'bad.mp4').write_text('not a video')
    bad, good = mmi2v.predict(adapted[0], [tmp_path, adapted[1] / '004.mp4'])
    assert (bad.path, bad.label) == (str(tmp_path / 'bad.mp4'), None) and bad.note and good.label


def test_a_runs_config_goes_on_in_its_own_folder(adapted):
    log = run('dist_train.sh', adapted[0] / 'config.py', 2).stderr
    assert 'adapt is finished already' in log and not (adapted[0] / 'earlier').exists()


@pytest.mark.parametrize(
    'name',
    [
        'recipes/auto.py',
        'recipes/omrs-small.py',
        'omrs/ablations/bnm_poc_e2h.py',
        'dirp/i3d_two_stream_u2h.py',
    ],
)
def test_an_export_gives_the_runs_result_through_mmactions_api(clips, tmp_path, name):
    train(stand_in(name, clips), tmp_path)
    config, weights = mmi2v.export(tmp_path)
    model, row = init_recognizer(config, str(weights), 'cpu'), rows(tmp_path / 'predictions.csv')[2]
    scores = inference_recognizer(model, str(clips / 'target' / row['path'])).pred_score
    assert model.cfg.classes[scores.argmax()] == row['label']
    assert scores.max().item() == pytest.approx(float(row['confidence']), abs=2e-4)


@pytest.mark.parametrize('name', ['recipes/dirp-small.py', 'dirp/i3d_u2h.py'])
def test_an_export_opens_in_the_inferencer_and_in_predict(clips, tmp_path, name):
    train(stand_in(name, clips, {'clip.size': 56}), tmp_path)
    config, weights = mmi2v.export(tmp_path)
    video = clips / 'target/002.mp4'
    (row,) = mmi2v.predict(config.parent, video)
    assert row.confidence == float(rows(tmp_path / 'predictions.csv')[2]['confidence'])
    labels = str(config.with_name('classes.txt'))
    inferencer = MMAction2Inferencer(str(config), str(weights), 'cpu', labels)
    (found,) = inferencer(str(video))['predictions']
    assert found['rec_scores'][0] == pytest.approx(list(row.scores.values()), abs=0.01)


def test_an_export_of_stock_parts_loads_without_mmi2v(clips, tmp_path):
    train(
        stand_in('dirp/i3d_u2h.py', clips, {'clip.size': 56, 'model.cls_head.init_std': 1.0}),
        tmp_path,
    )
    row = rows(tmp_path / 'predictions.csv')[0]
    script = [
        sys.executable,
        '-c',
        WITHOUT_MMI2V,
        *mmi2v.export(tmp_path),
        clips / 'target' / row['path'],
    ]
    printed = subprocess.check_output(script, text=True)
    classes, scores = json.loads(printed.splitlines()[-1])
    assert scores[classes.index(row['label'])] == pytest.approx(float(row['confidence']), abs=0.01)
    assert 'missing keys' not in printed and 'unexpected key' not in printed


@pytest.mark.parametrize(
    'arguments, message',
    [
        (['adapt', 'nowhere', '{}/target', '--out', 'x'], 'The source .*nowhere is missing'),
        (
            ['adapt', '{}/source', '{}/target', '--out', 'x', '--recipe', 'omrs_small'],
            "mean 'omrs-small'",
        ),
        (['adapt', '{}/source', '{}/target', '--out', '{}/source/out'], 'inside the source'),
        (['adapt', '{}/target', '{}/source', '--out', 'x'], 'is in no class folder'),
        (['predict', '{}', '{}/target'], 'is no finished run'),
        (['export', '{}'], 'is no finished run'),
    ],
)
def test_mistakes_on_the_command_line(shapes, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main([argument.format(shapes) for argument in arguments])
    assert not list(tmp_path.iterdir())


def test_check_and_cache(shapes, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv('MMI2V_CACHE', str(tmp_path))
    with pytest.raises(SystemExit) as ended:
        main(['check', str(shapes)])
    assert not ended.value.code and 'triangle' in capfd.readouterr().out
    assert list(tmp_path.rglob('*.json'))
    main(['cache', '--clear'])
    assert not list(tmp_path.rglob('*.json'))


def test_help_imports_no_heavy_library_and_the_plugin_registers_in_either_order():
    script = """
import sys, mmi2v.cli
assert not {'torch', 'cv2', 'numpy', 'mmengine'} & set(sys.modules)
from mmaction.registry import HOOKS, MODELS, RUNNERS
import mmaction.models
found = MODELS.get('BNMLoss'), HOOKS.get('LPCSelector'), RUNNERS.get('StagedRunner')
print(*(component.__name__ for component in found))
"""
    printed = subprocess.check_output([sys.executable, '-c', script], text=True)
    assert printed.split() == ['BNMLoss', 'LPCSelector', 'StagedRunner']
