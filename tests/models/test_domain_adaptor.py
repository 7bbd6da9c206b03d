import pytest
import torch
from demanding_objective import AsksForEverything
from mmaction.structures import ActionDataSample
from support import tiny_3d

from mmi2v.errors import InputError
from mmi2v.models.recognizers import DomainAdaptor
from mmi2v.models.recognizers.building import build_recognizer
from mmi2v.models.recognizers.passes import run_recognizer
from mmi2v.structures.batch import Batch, Moment, SetInfo, Views

BRANCHES = dict(
    source=SetInfo('source', 4, labelled=True, in_source=True),
    weak=SetInfo('target', 4, labelled=False, in_source=False),
    strong=SetInfo('target', 4, labelled=False, in_source=False),
)
SOURCE = dict(type='CrossEntropyObjective')
DIRP = dict(
    source=SOURCE, intra=dict(type='IntraDomainObjective'), cross=dict(type='CrossDomainObjective')
)


def adaptor(objectives, model=None):
    torch.manual_seed(0)
    built = DomainAdaptor(build_recognizer(model or tiny_3d(), 2, (16, 16)), objectives)
    built.bind(BRANCHES)
    return built


def batch(model, warming_up=False):
    """Source pixels are dark and target pixels bright."""
    torch.manual_seed(1)
    views = {}
    for name in model.needed_branches(warming_up):
        pixels = torch.rand(4, 1, 4, 16, 16, 3) * 100 + (0 if name == 'source' else 150)
        labels = torch.tensor([0, 1, 0, 1])
        views[name] = Views(
            dict(rgb=pixels.requires_grad_()), torch.arange(4), labels, BRANCHES[name]
        )
    return Batch(views, Moment(0, 0.5, warming_up))


def reached(model, objective):
    """Where one objective's gradient arrives."""
    given = batch(model)
    model(given, mode='loss')
    model.objectives[objective](model.last_iteration)['loss'].backward()
    places = {name for name, views in given.branches.items() if views.clips['rgb'].grad is not None}
    trained = (
        name
        for name, parameter in model.named_parameters()
        if parameter.grad is not None and parameter.grad.any()
    )
    return places | {name.split('.')[1] for name in trained}


def test_where_dirps_gradients_go():
    assert reached(adaptor(DIRP), 'intra') == {'strong', 'backbone', 'intra'}
    assert reached(adaptor(DIRP), 'cross') == {'source', 'backbone'}


def test_no_gradient_reaches_bank_or_weak_view_even_when_another_objective_gives_it_a_graph():
    model = adaptor(DIRP | dict(bnm=dict(type='BNMObjective', branch='weak')))
    assert reached(model, 'intra') == {'strong', 'backbone', 'intra'}
    assert model.last_iteration['weak'].features.requires_grad
    assert not model.memory.banks['rgb']['weak'].features.requires_grad


def test_the_bank_is_written_before_it_is_read_and_the_weak_view_builds_no_graph():
    model = adaptor(DIRP)
    model(batch(model), mode='loss')
    weak, bank = model.last_iteration['weak'], model.memory.banks['rgb']['weak']
    assert not weak.features.requires_grad
    assert bank.features.equal(weak.features) and bank.labels.equal(weak.logits.argmax(1))


def test_only_the_branches_that_an_objective_reads_are_asked_for():
    assert adaptor(DIRP).needed_branches(warming_up=True) == ['source']
    assert adaptor(DIRP | dict(intra=None)).needed_branches(warming_up=False) == ['source', 'weak']


def test_the_source_loss_is_the_stock_recognizers_and_is_weighted():
    config = tiny_3d()
    config['cls_head'].update(label_smooth_eps=0.2, init_std=1.0)
    model = adaptor(dict(source=SOURCE | dict(loss_weight=2)), config)
    views = batch(model).branches['source']
    data = dict(
        inputs=list(views.clips['rgb'].movedim(-1, 2)),
        data_samples=[ActionDataSample().set_gt_label(int(label)) for label in views.labels],
    )
    stock = model.recognizer(**model.recognizer.data_preprocessor(data), mode='loss')['loss_cls']
    assert model(batch(model), mode='loss')['loss'].item() == pytest.approx(
        2 * stock.item(), rel=1e-5
    )


def test_adabn_keeps_the_targets_statistics_alone():
    def statistics(**objectives):
        model = adaptor(dict(source=SOURCE, **objectives))
        model(batch(model), mode='loss')
        return model.recognizer.backbone.conv1.bn.running_mean

    source, passing = statistics(), dict(type='AdaBNObjective', branch='weak', exclusive=False)
    target = statistics(adabn=dict(type='AdaBNObjective', branch='weak'))
    torch.testing.assert_close(statistics(passing=passing), 0.9 * source + target)
    assert not torch.allclose(source, target, atol=1e-3)


@pytest.mark.parametrize(
    'objective, message',
    [
        (dict(type='CrossEntropyObjective', branch='weak'), "needs labels, but 'weak' has none"),
        (dict(type='BNMObjective', branch='week'), "Did you mean 'weak'"),
        (dict(type='POCObjective'), 'needs an OutlierHead'),
        (dict(type='CrossModalObjective'), 'needs two streams'),
    ],
)
def test_objectives_that_do_not_fit_are_refused(objective, message):
    with pytest.raises(InputError, match=message):
        adaptor(dict(source=SOURCE, other=objective))


def test_the_banks_labels_do_not_pass_through_dropout():
    config = tiny_3d(dropout=0.9)
    config['cls_head']['init_std'] = 1.0
    model = adaptor(DIRP, config)
    model(batch(model), mode='loss')
    weak = model.last_iteration['weak']
    without_dropout = model.head.fc_cls(weak.features).argmax(1)
    assert model.memory.banks['rgb']['weak'].labels.equal(without_dropout)
    assert not weak.logits.argmax(1).equal(without_dropout) and model.head.dropout.training


@pytest.fixture
def demanding():
    model = adaptor(dict(more=dict(type=AsksForEverything)), tiny_3d(norm_eval=True)).train()
    model.memory.labels['target'] = torch.tensor([1, 1, 0, 0])
    return model


def test_an_objective_gets_features_over_time_mixed_views_and_its_own_labels(demanding):
    given = batch(demanding)
    demanding(given, mode='loss')
    step = demanding.last_iteration
    assert step.over_time('strong').shape == (4, 4, 16)
    torch.testing.assert_close(step.over_time('strong').mean(1), step['strong'].features)
    assert step.labels('strong').tolist() == [1, 1, 0, 0] and list(step.branches) == [
        'strong',
        'mixed',
    ]

    share = step['mixed'].draws.view(-1, 1, 1, 1, 1, 1)
    first, second = (given.branches[name].clips['rgb'] for name in ('source', 'weak'))
    mixed = run_recognizer(demanding.recognizer, (1 - share) * first + share * second)
    torch.testing.assert_close(step['mixed'].features, mixed.features)
    assert step.labels('mixed').tolist() == [0, 1, 0, 1]


def test_the_teacher_starts_as_the_student_and_then_averages(demanding):
    student, teacher = (
        model.cls_head.fc_cls.bias for model in (demanding.recognizer, demanding.teacher.model)
    )
    for value, expected in ((4.0, 4.0), (8.0, 6.0), (8.0, 7.0)):
        student.data.fill_(value)
        demanding(batch(demanding), mode='loss')
        assert teacher.tolist() == [expected] * 2
    assert not demanding.last_iteration.teacher['weak'].features.requires_grad


def test_checkpoints_pass_between_the_adaptor_and_its_recognizer():
    model = adaptor(DIRP)
    alone = build_recognizer(tiny_3d(), 2, (16, 16))
    assert not alone.load_state_dict(model.state_dict(), strict=False).missing_keys
    alone.cls_head.fc_cls.bias.data.fill_(3)
    model.load_state_dict(model.state_dict() | alone.state_dict())
    assert model.head.fc_cls.bias.tolist() == [3, 3]
