"""Pseudo-labels as mmaction2's own lists, which carry them between configs of its ``Runner``."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mmaction.registry import METRICS
from mmengine.evaluator import BaseMetric

from ..errors import InputError
from ..fileio.keeping import write_keeping


def write_stock_list(
    path: Path, videos: Iterable[str | os.PathLike], labels: Iterable[int]
) -> None:
    rows = (
        f'{Path(video).absolute()} {label}\n' for video, label in zip(videos, labels, strict=True)
    )
    write_keeping(path, ''.join(rows))


@METRICS.register_module()
class DumpPseudoLabels(BaseMetric):
    """A metric that writes each video's predicted class to a list that ``VideoDataset`` reads.

    The pipeline must end in ``dict(type='PackActionInputs', meta_keys=['filename'])``.
    """

    default_prefix = 'pseudo_labels'

    def __init__(self, out_file_path: str) -> None:
        super().__init__()
        self.path = Path(out_file_path)

    def process(self, data_batch: object, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            if 'filename' not in sample:
                raise InputError("DumpPseudoLabels needs PackActionInputs' meta_keys=['filename'].")
            self.results.append((sample['filename'], int(sample['pred_score'].argmax())))

    def compute_metrics(self, results: list[tuple[str, int]]) -> dict[str, int]:
        write_stock_list(self.path, *zip(*results, strict=True))
        return dict(written=len(results))
