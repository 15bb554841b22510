"""A detector from one example, beside OpenCV's `matchTemplate` over the same sizes."""

import time

import cv2
import numpy as np

import hogscan
from common import data_folder, print_header, print_row, rgb_of
from hogscan.boxes import sides
from hogscan.labels import Scene, read_labels

CLASSES = {
    "stop": "road_signs",
    "speedlimit": "road_signs",
    "crosswalk": "road_signs",
    "white-king": "chess",
    "WBC": "blood",
}
# The picture is shrunk, not the example enlarged, and no example keeps more rows than this.
_MOST_ROWS = 48
_LOWEST_MATCH, _MOST_PER_SIZE = 0.2, 20


def median_example(scenes: list[Scene]) -> np.ndarray:
    objects = [(box, scene) for scene in scenes for box in scene.boxes]
    box, scene = sorted(objects, key=lambda one: sides(one[0])[1])[len(objects) // 2]
    x0, y0, x1, y1 = box.round().astype(int).clip(0)
    return rgb_of(scene)[y0:y1, x0:x1]


def matched(example: np.ndarray, image: np.ndarray) -> hogscan.Detections:
    """By normalised correlation in colour, at eight sizes an octave from half the example's."""
    zoom = min(0.5, _MOST_ROWS / len(example))
    template = cv2.resize(example, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size, scale = np.array(template.shape[1::-1]), 0.5 / zoom
    boxes, scores = [np.empty((0, 4))], [np.empty(0)]
    while (np.array(image.shape[1::-1]) / scale >= size + 1).all():
        level = cv2.resize(image, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
        match = cv2.matchTemplate(level, template, cv2.TM_CCOEFF_NORMED)
        y, x = np.nonzero((match > _LOWEST_MATCH) & (match == cv2.dilate(match, np.ones((5, 5)))))
        best = np.argsort(-match[y, x])[:_MOST_PER_SIZE]
        corners = np.column_stack([x, y])[best]
        boxes.append(np.hstack([corners, corners + size]) * scale)
        scores.append(match[y, x][best])
        scale *= 2 ** (1 / 8)
    found = hogscan.Detections(np.concatenate(boxes), np.concatenate(scores))
    return found[hogscan.suppress(found.boxes, found.scores)]


def compare() -> None:
    print_header("One example of", "Training", "AP", "Precision", "Recall", "`matchTemplate`'s AP")
    rows = []
    for name, folder in CLASSES.items():
        learned, tested = (
            read_labels(data_folder() / folder / f"{part}.json", name).scenes
            for part in ("train", "test")
        )
        example, start = median_example(learned), time.perf_counter()
        detector = hogscan.train(crops=[example])
        seconds = time.perf_counter() - start
        ours = hogscan.evaluate(detector, tested)
        theirs = hogscan.evaluate([matched(example, rgb_of(scene)) for scene in tested], tested)
        rows.append((ours.average_precision, ours.precision, ours.recall, theirs.average_precision))
        print_row(f"`{name}`", f"{seconds:.2f} s", *(f"{x:.2f}" for x in rows[-1]))
    print_row("Mean", "", *(f"{x:.2f}" for x in np.mean(rows, axis=0)))
