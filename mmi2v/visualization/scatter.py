"""Projects features onto a plane, and groups the points by class and domain."""

from dataclasses import dataclass

import numpy as np

from .report_data import Embedding

MAX_POINTS_PER_DOMAIN = 600
WIDTH = 520
HEIGHT = 380
_MARGIN = 16
_SEARCH_DIRECTIONS = 10
_SEARCH_ROUNDS = 5
_ROUNDING_NOISE = 1e-6


@dataclass(frozen=True)
class Marks:
    """The points of one domain in one colour. ``None`` is the grey of classes without their own."""

    domain: str
    colour: int | None
    points: list[list[int]]


@dataclass(frozen=True)
class Scatter:
    """One plot.

    Attributes:
        drawn, given: How many points of each domain are in the plot, and were on offer.
        explained: The share of the variance that the plane holds. ``None`` if there is none.
    """

    marks: list[Marks]
    drawn: dict[str, int]
    given: dict[str, int]
    explained: float | None
    size: tuple[int, int] = WIDTH, HEIGHT


def scatter(embedding: Embedding, coloured: list[int]) -> Scatter:
    """PCA of both domains together. The class ``coloured[i]`` is drawn in colour ``i``."""
    source, source_labels = _sample(embedding.source, embedding.source_labels)
    target, target_labels = _sample(embedding.target, embedding.target_labels)
    drawn = dict(source=len(source), target=len(target))
    given = dict(source=len(embedding.source), target=len(embedding.target))
    present = [features for features in (source, target) if len(features)]
    if not present:
        return Scatter([], drawn, given, None)
    plane, explained = project(np.concatenate(present))
    points = _fit_to_canvas(plane)
    marks = _group('source', points[: len(source)], source_labels, coloured)
    marks += _group('target', points[len(source) :], target_labels, coloured)
    marks.sort(key=lambda group: group.colour is not None)  # grey must not cover a colour
    return Scatter(marks, drawn, given, explained)


def project(features: np.ndarray) -> tuple[np.ndarray, float | None]:
    """The two leading components of length-normalised rows, and their share of the variance."""
    lengths = np.linalg.norm(features, axis=1, keepdims=True)
    rows = features / np.where(lengths > 0, lengths, 1)
    rows -= rows.mean(0)
    plane = np.zeros((len(rows), 2))
    if np.abs(rows).max(initial=0) < _ROUNDING_NOISE:
        return plane, None
    components = _leading_components(rows.astype(np.float32))[:2]
    plane[:, : len(components)] = components.T
    # A component's sign is arbitrary. Tying it to the first row keeps similar plots alike.
    plane *= np.where(plane[0] > 0, -1, 1)
    return plane, float(np.square(plane).sum() / np.square(rows).sum())


def _leading_components(rows: np.ndarray) -> np.ndarray:
    """Subspace iteration, since a full SVD of wide features would take seconds.

    ``einsum`` stays on one thread. The threads behind ``@`` and ``qr`` wait on each other for
    far longer than these products take when the machine is busy.
    """
    components = np.random.default_rng(0).standard_normal((_SEARCH_DIRECTIONS, len(rows)))
    for _ in range(_SEARCH_ROUNDS):
        axes, _ = _principal_axes(np.einsum('kn,nd->kd', components.astype(rows.dtype), rows))
        components, lengths = _principal_axes(np.einsum('kd,nd->kn', axes.astype(rows.dtype), rows))
    return components * lengths


def _principal_axes(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal rows that span a few ``vectors``, and their singular values, largest first."""
    squares, mixes = np.linalg.eigh(np.einsum('id,jd->ij', vectors, vectors, dtype=float))
    kept = np.flatnonzero(squares > squares[-1] * _ROUNDING_NOISE**2)[::-1]
    lengths = np.sqrt(squares[kept, None])
    return np.einsum('ik,id->kd', mixes[:, kept], vectors) / lengths, lengths


def _sample(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same random rows before and after, less any that aren't finite."""
    chosen = np.random.default_rng(0).permutation(len(features))[:MAX_POINTS_PER_DOMAIN]
    rows = features[chosen].astype(float)
    is_finite = np.isfinite(rows).all(-1) if len(rows) else np.zeros(0, bool)
    return rows[is_finite], labels[chosen][is_finite]


def _fit_to_canvas(plane: np.ndarray) -> np.ndarray:
    """Both axes get one scale, so that distances can be compared in any direction."""
    size = np.array([WIDTH, HEIGHT])
    low = plane.min(0)
    high = plane.max(0)
    units_per_pixel = ((high - low) / (size - 2 * _MARGIN)).max() or 1.0
    return np.rint((plane - (low + high) / 2) / units_per_pixel + size / 2).astype(int)


def _group(domain: str, points: np.ndarray, labels: np.ndarray, coloured: list[int]) -> list[Marks]:
    groups = [Marks(domain, None, points[~np.isin(labels, coloured)].tolist())]
    for colour, label in enumerate(coloured):
        groups.append(Marks(domain, colour, points[labels == label].tolist()))
    return [group for group in groups if group.points]
