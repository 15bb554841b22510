"""How many objects are found, at the right angle, in pictures that are turned at random."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

import hogscan
from common import rgb_of
from hogscan.boxes import centres, iou, sides
from hogscan.labels import Scene

TOLERANCE_DEGREES = 8


def turned(scene: Scene, degrees: float) -> Scene:
    """Anticlockwise. Each box becomes the bounds of its turned rectangle."""
    picture = Image.fromarray(rgb_of(scene))
    result = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="grey")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    rotation = np.array([[cos, -sin], [sin, cos]])
    middles = (centres(scene.boxes) - np.divide(picture.size, 2)) @ rotation + np.divide(
        result.size, 2
    )
    halves = sides(scene.boxes) @ abs(rotation) / 2
    return Scene(result, np.hstack([middles - halves, middles + halves]), classes=scene.classes)


def found_when_turned(
    detector: hogscan.Detector, scenes: Sequence[Scene], most_degrees: float = 180
) -> tuple[float, float, float]:
    """At default thresholds: the shares of objects found, and found at their angle; precision."""
    random, errors, detections = np.random.default_rng(0), [], 0
    for upright in scenes:
        degrees = random.uniform(-most_degrees, most_degrees)
        scene = turned(upright, degrees)
        found = detector.detect(scene.image)
        detections += len(found)
        for box, name in zip(scene.boxes, scene.classes, strict=True):
            angles = found.angles[(iou(found.boxes, box) >= 0.5) & (found.labels == name)]
            errors.append(abs((angles[0] - degrees + 180) % 360 - 180) if len(angles) else np.inf)
    is_found = np.isfinite(errors)
    return (
        is_found.mean(),
        np.less_equal(errors, TOLERANCE_DEGREES).mean(),
        is_found.sum() / max(detections, 1),
    )
