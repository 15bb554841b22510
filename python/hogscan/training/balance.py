"""Giving rare classes more of the examples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from hogscan.boxes import Floats
from hogscan.labels.scene import Scene


def balancing_weights(scenes: Sequence[Scene]) -> list[Floats]:
    """For each box of each scene; 1 on average. A class's share follows the root of its count."""
    names = [scene.classes or [""] * len(scene.boxes) for scene in scenes]
    counts = Counter(name for own in names for name in own)
    unit = counts.total() / max(sum(count**0.5 for count in counts.values()), 1)
    return [np.array([unit * counts[name] ** -0.5 for name in own]) for own in names]
