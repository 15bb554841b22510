"""Speed against accuracy, with the peers: python bench/tradeoff.py

It writes docs/images/speed-accuracy.png. Accuracy is down to the lowest scores. Time is on the same
photos and one thread: hogscan's down to those scores too, and a peer's at its usual threshold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import dlib
import numpy as np
from matplotlib.figure import Figure

import hogscan
import networks
from common import ROOT, machine, print_header, print_row, race, rgb_of, scenes_of
from hogscan.boxes import centres, sides
from hogscan.labels import Scene

FACE_SIZE, FROM_FACE_SIZE = 80, "Faces from 80 px, FDDB"
TIMED = 25
PERSON_IN_WINDOW = np.array([0.625, 0.75])
DLIB_GROWTH = 1.2


@dataclass
class Entrant:
    name: str
    timed: Callable[[np.ndarray], object]
    scored: Callable[[np.ndarray], hogscan.Detections]


def ours(model: str, **options: float) -> Entrant:
    detector = hogscan.load(model)
    lowest = -4 if detector.verifier else -1
    detect = partial(detector.detect, threads=1, threshold=lowest, **options)
    return Entrant(f"hogscan {model}", detect, detect)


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


def network(name: str, make: Callable[[float], networks.Finder]) -> Entrant:
    return Entrant(name, make(networks.USUAL_THRESHOLD), make(networks.LOWEST_THRESHOLD))


def large_faces(scene: Scene) -> Scene:
    """Smaller faces count neither way."""
    large = sides(scene.boxes)[:, 1] >= FACE_SIZE
    return Scene(scene.image, scene.boxes[large], np.vstack([scene.ignored, scene.boxes[~large]]))


if __name__ == "__main__":
    yunet, fastestdet = network("YuNet", networks.yunet), network("FastestDet", networks.fastestdet)
    people = [ours("person"), ours("person-linear"), fastestdet, opencv()]
    large = [ours(model, min_size=FACE_SIZE) for model in ("face", "face-linear")]
    halved, quartered = (
        network(f"YuNet, {words}", partial(networks.shrunken_yunet, times=times))
        for words, times in (("halved", 2), ("quartered", 4))
    )
    faces = [ours("face"), ours("face-linear"), yunet, halved]
    contests = [
        ("Faces, everyday photos", "faces_wild/test.json", {}, faces),
        (FROM_FACE_SIZE, "faces/test_photos.json", {"iou": 0.3}, [*large, quartered, dlib_faces()]),
        ("People, everyday photos", "people_wild/test.json", {}, people),
        ("Pedestrians, INRIA", "inria/test_scenes.json", {"aspect": 0.41}, people),
    ]
    print(machine())
    figure = Figure(figsize=(9.5, 6), layout="constrained")
    for axes, (title, name, protocol, entrants) in zip(
        figure.subplots(2, 2, sharex=True).flat, contests, strict=True
    ):
        print_header(title, "Time", "AP", "Miss rate")
        scenes = [large_faces(one) if title == FROM_FACE_SIZE else one for one in scenes_of(name)]
        images = [rgb_of(scene) for scene in scenes]
        times = race([one.timed for one in entrants], images[:: len(images) // TIMED], repeats=3)
        for entrant, seconds in zip(entrants, times, strict=True):
            results = hogscan.evaluate(list(map(entrant.scored, images)), scenes, **protocol)
            point = 1000 * seconds, results.average_precision
            figures = (
                f"{point[0]:.1f} ms",
                f"{point[1]:.3f}",
                f"{results.log_average_miss_rate:.3f}",
            )
            print_row(entrant.name, *figures)
            is_ours = entrant.name.startswith("hogscan")
            colour, offset = ("tab:blue", (0, -14)) if is_ours else ("dimgrey", (0, 6))
            axes.plot(*point, "o", color=colour)
            axes.annotate(
                entrant.name, point, offset, textcoords="offset points", ha="center", color=colour
            )
        axes.set(title=title, xscale="log", xlim=(0.1, 400))
        axes.margins(y=0.2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.supxlabel("Milliseconds for a photo of that set, on one thread")
    figure.supylabel("Average precision")
    figure.savefig(ROOT / "docs/images/speed-accuracy.png", dpi=100)
