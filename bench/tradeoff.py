"""Speed against accuracy, with the peers: python bench/tradeoff.py

It writes docs/images/speed-accuracy.png. Accuracy is down to the lowest scores, and time is at each
detector's own threshold, on one thread.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import dlib
import numpy as np
from matplotlib.figure import Figure

import hogscan
from common import ROOT, SIZES, data_folder, machine, photos, print_header, print_row, race
from hogscan.boxes import centres, sides
from hogscan.labels import Scene, read_labels

FACE_SIZE = 80
PERSON_IN_WINDOW = np.array([0.625, 0.75])
DLIB_GROWTH = 1.2


@dataclass
class Entrant:
    name: str
    timed: Callable[[np.ndarray], object]
    scored: Callable[[np.ndarray], hogscan.Detections]


def ours(model: str, name: str, **options: float) -> Entrant:
    detector = hogscan.load(model)
    detect = partial(detector.detect, threads=1, **options)
    return Entrant(name, detect, partial(detect, threshold=-4 if detector.verifier else -1))


def resized(corners: object, scores: object, factor: np.ndarray | float) -> hogscan.Detections:
    """A peer's boxes, made to fit the labels' convention, after our suppression."""
    boxes, values = np.array(corners, "f4").reshape(-1, 4), np.array(scores, "f4").ravel()
    half = sides(boxes) * factor / 2
    boxes = np.hstack([centres(boxes) - half, centres(boxes) + half])
    kept = hogscan.suppress(boxes, values)
    return hogscan.Detections(boxes[kept], values[kept])


def opencv() -> Entrant:
    cv2.setNumThreads(1)
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    scan = partial(hog.detectMultiScale, winStride=(8, 8), scale=1.05)

    def scored(image: np.ndarray) -> hogscan.Detections:
        boxes, scores = scan(image, hitThreshold=-1, padding=(16, 16), groupThreshold=0)
        return resized([(x, y, x + w, y + h) for x, y, w, h in boxes], scores, PERSON_IN_WINDOW)

    return Entrant("OpenCV", scan, scored)


def dlib_faces() -> Entrant:
    detector = dlib.get_frontal_face_detector()

    def scored(image: np.ndarray) -> hogscan.Detections:
        boxes, scores, _ = detector.run(np.array(image), 0, -1)
        return resized(
            [(b.left(), b.top(), b.right(), b.bottom()) for b in boxes], scores, DLIB_GROWTH
        )

    return Entrant("dlib", detector, scored)


def large_faces(scene: Scene) -> Scene:
    """Smaller faces count neither way."""
    large = sides(scene.boxes)[:, 1] >= FACE_SIZE
    return Scene(scene.image, scene.boxes[large], np.vstack([scene.ignored, scene.boxes[~large]]))


if __name__ == "__main__":
    people = read_labels(data_folder() / "inria/test_scenes.json").scenes
    faces = list(map(large_faces, read_labels(data_folder() / "faces/test_photos.json").scenes))
    contests = [
        (
            "People, INRIA",
            people,
            {"aspect": 0.41},
            [
                ours("person", "person"),
                ours("person-linear", "person-linear"),
                ours("person-linear", "person-linear, stride=4", stride=4),
                opencv(),
            ],
        ),
        (
            "Faces from 80 px, FDDB",
            faces,
            {"iou": 0.3},
            [
                ours("face", "face", min_size=FACE_SIZE),
                ours("face-linear", "face-linear", min_size=FACE_SIZE),
                dlib_faces(),
            ],
        ),
    ]
    print(machine())
    figure = Figure(figsize=(9.5, 3.8), layout="constrained")
    for axes, (title, scenes, protocol, entrants) in zip(
        figure.subplots(1, 2), contests, strict=True
    ):
        print_header(title, "Time", "AP", "Miss rate")
        images = [hogscan.read_image(scene.image) for scene in scenes]
        times = race([entrant.timed for entrant in entrants], photos(SIZES[0]), repeats=5)
        for entrant, seconds, marker in zip(entrants, times, "osD^v", strict=False):
            results = hogscan.evaluate(
                [entrant.scored(image) for image in images], scenes, **protocol
            )
            precision = results.average_precision
            print_row(
                entrant.name,
                f"{1000 * seconds:.1f} ms",
                f"{precision:.3f}",
                f"{results.log_average_miss_rate:.3f}",
            )
            colour = "tab:red" if entrant is entrants[-1] else "tab:blue"
            axes.plot(1000 * seconds, precision, marker, color=colour, label=entrant.name)
        axes.set(
            title=title,
            xscale="log",
            xlim=(1, 300),
            ylim=(0.65, 1),
            ylabel="Average precision",
            xlabel="ms for 640x480, one thread",
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower left")
    figure.savefig(ROOT / "docs/images/speed-accuracy.png", dpi=100)
