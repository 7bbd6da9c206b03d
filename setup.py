import re
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py
from setuptools.command.editable_wheel import editable_wheel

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


class EditableWithConfigs(editable_wheel):
    """Let MIM find a checkout. It joins the first line of ``top_level.txt`` to site-packages."""

    def _ensure_dist_info(self) -> None:
        super()._ensure_dist_info()
        package = ROOT.resolve() / 'mmi2v'
        Path(self.dist_info_dir, 'top_level.txt').write_text(f'{package}\nmmi2v\n')
        shutil.rmtree(package / '.mim', ignore_errors=True)
        (package / '.mim').mkdir()
        for name in ('configs', 'tools', 'model-index.yml'):
            (package / '.mim' / name).symlink_to(Path('..', '..', name))


setup(
    name='mmi2v',
    version=re.findall(r"__version__ = '(.+)'", (ROOT / 'mmi2v/__init__.py').read_text())[0],
    description='Train a video classifier with no labels from its own domain, on mmaction2',
    long_description=(ROOT / 'README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    license='Apache-2.0',
    python_requires='>=3.14',
    packages=find_packages(include=['mmi2v*']),
    package_data={'mmi2v': ['py.typed', '*/templates/*', 'review/static/*']},
    cmdclass={'build_py': BuildWithConfigs, 'editable_wheel': EditableWithConfigs},
    entry_points={'console_scripts': ['mmi2v = mmi2v.cli:main']},
    install_requires=[
        'torch>=2.9',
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
        'onnx',
        'onnxruntime',
        'onnxscript',
        'open_clip_torch>=4.2',
        'filelock>=3.14',
        'huggingface_hub',
        'safetensors',
        'jinja2',
        'flask>=3.1',
        'waitress>=3.0.1',
        'matplotlib',
        'platformdirs',
        'tqdm',
        'wrapt',
    ],
    extras_require={
        'dev': [
            'build',
            'colorama',  # this, model-index, pandas and tabulate are for MIM
            'hypothesis',
            'model-index',
            'mypy',
            'openpyxl',
            'pandas',
            'playwright',
            'pytest',
            'pytest-xdist',
            'requests',
            'ruff',
            'tabulate',
            'tensorboard',
            'transformers',
        ]
    },
)
