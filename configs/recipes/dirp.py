# DIRP with the paper's settings, for a GPU. It needs weights/rgb_imagenet.pt.
_base_ = ['../_base_/methods/dirp.py', '../_base_/models/inception_i3d.py']
