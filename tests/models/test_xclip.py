import pytest
import torch
import torch.nn.functional as F

from mmi2v.models import FrozenFrames
from mmi2v.models.backbones import XCLIP
from mmi2v.models.backbones.motion import MOTION_WIDTH
from mmi2v.models.names.xclip_text import XCLIPText


@pytest.fixture(scope='module')
def published(tmp_path_factory):
    """A tiny random model of ``transformers``, and the folder in which it saved itself."""
    from transformers import XCLIPConfig, XCLIPModel

    torch.manual_seed(0)
    layers = dict(hidden_size=64, intermediate_size=256, num_attention_heads=1)
    over_time = {f'mit_{name}': value for name, value in layers.items()}
    config = XCLIPConfig(
        text_config=dict(layers, num_hidden_layers=1),
        vision_config=dict(layers, **over_time, num_hidden_layers=2, patch_size=16),
        projection_dim=64,
    )
    model = XCLIPModel(config).eval().requires_grad_(False)
    for weights in model.parameters():
        weights += 0.05 * torch.randn_like(weights)
    folder = tmp_path_factory.mktemp('xclip')
    model.save_pretrained(folder)
    return model, str(folder)


def test_the_video_embedding_is_that_of_transformers(published):
    reference, folder = published
    model = XCLIP(folder, 'xclip-test')
    model.init_weights()
    clips = torch.randn(2, 8, 3, 224, 224)
    expected = reference.get_video_features(clips).pooler_output
    embedding = model(clips.transpose(1, 2)).flatten(2).mean(2)
    torch.testing.assert_close(embedding, expected, atol=1e-4, rtol=1e-4)


def test_the_text_embedding_is_that_of_transformers(published):
    reference, folder = published
    model = XCLIPText('xclip-test')
    model.load_pretrained(folder)
    tokens = F.pad(torch.tensor([[49406, 5, 49407, 0], [49406, 9, 700, 49407]]), (0, 73))
    expected = reference.get_text_features(tokens).pooler_output
    torch.testing.assert_close(model(tokens), expected, atol=1e-4, rtol=1e-4)


def test_a_photo_is_a_still_video():
    model = XCLIP(architecture='xclip-test')
    photo = torch.randn(2, 3, 1, 32, 48)
    still = model(photo.expand(-1, -1, 8, -1, -1))
    torch.testing.assert_close(model(photo), still.mean(2, keepdim=True), atol=1e-5, rtol=1e-4)


def test_only_the_layers_above_the_frozen_ones_learn():
    model = XCLIP(architecture='xclip-test', frozen_layers=1)
    model(torch.randn(2, 3, 3, 32, 32)).square().sum().backward()
    learning = {name for name, weights in model.named_parameters() if weights.grad is not None}
    assert 'vision_model.layers.1.message_fc.weight' in learning
    assert not any('vision_model.layers.0' in name or 'embeddings' in name for name in learning)


def test_combined_encoders_stand_side_by_side_each_with_its_own_weights(published):
    video = dict(pretrained=published[1], architecture='xclip-test')
    alone = FrozenFrames(**video)
    both = FrozenFrames(architecture='test_resnet', others=dict(video=video))
    alone.init_weights()
    both.init_weights()
    pixels = 255 * torch.rand(2, 3, 8, 32, 32)
    steps = both.encode(pixels)
    assert steps.shape == (2, 4, both.out_channels)
    assert steps[..., both.width :].equal(alone.encode(pixels))
    embedding = steps[..., both.width : -MOTION_WIDTH].mean(1)
    torch.testing.assert_close(embedding, F.normalize(embedding))
