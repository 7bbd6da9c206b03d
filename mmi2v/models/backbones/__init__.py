from .frozen_frames import FrozenFrames
from .inception_i3d import InceptionI3D

__all__ = ['FrozenFrames', 'InceptionI3D']
