# CycDA: after DANN+I3D, both models are trained afresh, each on the other's labels.
_base_ = './dann_i3d_images_small.py'

_frames = _base_.stages.frames
_video = _base_.stages.video

stages = dict(
    frames_again=dict(
        _frames,
        samples=dict(_frames.samples, target=dict(_frames.samples.target, labels_from='video')),
        objectives=dict(
            source=_frames.objectives.source,
            contrast=dict(type='SourceContrastObjective', memory=4096),
        ),
    ),
    video_again=dict(
        _video, samples=dict(pseudo=dict(_video.samples.pseudo, labels_from='frames_again'))
    ),
)
