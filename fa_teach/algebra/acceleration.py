"""Shorten an iteration that closes in slowly, by blending its recent steps (Anderson, 1965)."""

import numpy as np

from fa_teach.validation.arguments import Array

MEMORY = 5  # the steps that are blended. Older ones say little about the curvature here

Path = list[tuple[Array, Array]]  # the recent points, each with the step that leads on from it


def extended(path: Path, point: Array, step: Array) -> Path:
    return [*path[-MEMORY:], (point, step)]


def blended_move(path: Path) -> Array:
    """The move from the last point to the blend of the points whose steps most nearly cancel.

    >>> path = [(np.array([x]), np.array([(1 - x) / 10])) for x in (0, 0.1)]  # a tenth of the way
    >>> blended_move(path).round(6).tolist()  # all the way, from 0.1 to 1
    [0.9]
    """
    step = path[-1][1]
    moved, changed = np.diff(path, axis=0).transpose(1, 2, 0)
    return step - (moved + changed) @ np.linalg.lstsq(changed, step)[0]
