from .frozen_frames import FrozenFrames
from .inception_i3d import InceptionI3D
from .xclip import XCLIP

__all__ = ['XCLIP', 'FrozenFrames', 'InceptionI3D']
