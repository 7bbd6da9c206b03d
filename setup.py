import re
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithConfigs(build_py):
    """Ship ``configs/`` and ``tools/`` as ``mmi2v/.mim/``, where MIM looks for them."""

    def run(self) -> None:
        super().run()
        mim = Path(self.build_lib, 'mmi2v', '.mim')
        shutil.rmtree(mim, ignore_errors=True)
        for name in ('configs', 'tools'):
            shutil.copytree(ROOT / name, mim / name, ignore=shutil.ignore_patterns('__pycache__'))
        shutil.copy(ROOT / 'model-index.yml', mim)


setup(
    name='mmi2v',
    version=re.findall(r"__version__ = '(.+)'", (ROOT / 'mmi2v/__init__.py').read_text())[0],
    description='Train a video classifier with no labels from its own domain, on mmaction2',
    long_description=(ROOT / 'README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    license='Apache-2.0',
    python_requires='>=3.10',
    packages=find_packages(include=['mmi2v*']),
    package_data={'mmi2v': ['py.typed', 'visualization/templates/*']},
    cmdclass={'build_py': BuildWithConfigs},
    entry_points={'console_scripts': ['mmi2v = mmi2v.cli:main']},
    install_requires=[
        'torch>=2.6',
        'torchvision',
        'mmaction2==1.2.0',
        'mmengine>=0.10.7,<0.11',  # 0.11 unpickles checkpoints without restriction
        'mmcv-lite>=2.1,<2.2',  # mmaction2 refuses 2.2
        'mmpretrain==1.2.0',
        'setuptools<81',  # `_base_ = 'mmaction::...'` needs pkg_resources
        'importlib_metadata',  # mmaction2 imports it without declaring it
        'av>=17',
        'decord',
        'numpy',
        'opencv-contrib-python>=4.11',
        'pillow',
        'pillow-heif',
        'python-calamine',
        'charset-normalizer>=3',
        'timm>=1.0',
        'open_clip_torch>=4.2',
        'huggingface_hub',
        'safetensors',
        'jinja2',
        'matplotlib',
        'platformdirs',
        'tqdm',
        'wrapt',
    ],
    extras_require={
        'dev': [
            'build',
            'hypothesis',
            'mypy',
            'openpyxl',
            'pytest',
            'pytest-xdist',
            'ruff',
            'transformers',
        ]
    },
)
