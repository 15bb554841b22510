"""hogscan against its peers, from array in to boxes out: python bench/speed.py

Every ratio comes from one process in which both take turns on the same photos.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import cv2
import dlib
import numpy as np
import skimage.feature

import hogscan
from common import ROOT, SIZES, machine, photos, print_header, print_row, race

sys.path.append(str(ROOT / "tests"))
import vlfeat

Runner = Callable[[np.ndarray], object]


def opencv_people() -> Runner:
    cv2.setNumThreads(1)
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    return partial(hog.detectMultiScale, winStride=(8, 8), padding=(0, 0), scale=1.05)


def same_scan() -> Runner:
    """OpenCV's coefficients and windows on hogscan's anti-aliased levels, so scores differ."""
    detector = hogscan.Detector.from_opencv(cv2.HOGDescriptor_getDefaultPeopleDetector())
    return partial(detector.detect, scale_step=1.05, stride=8, padding=0, threads=1, exact=True)


def on_target(target: str, runner: Runner) -> Runner:
    best = hogscan.active_target()

    def run(image: np.ndarray) -> None:
        hogscan.set_target(target)
        runner(image)
        hogscan.set_target(best)

    return run


def compare(
    size: tuple[int, int],
    images: list[np.ndarray],
    peer: tuple[str, Runner],
    ours: dict[str, Runner],
) -> None:
    theirs, *times = race([peer[1], *ours.values()], images, repeats=5 if size == SIZES[0] else 3)
    for work, seconds in zip(ours, times, strict=True):
        cells = (f"{1000 * seconds:.2f} ms", peer[0], f"{1000 * theirs:.1f} ms")
        print_row(work, "{}x{}".format(*size), *cells, f"**{theirs / seconds:.3g}**")


def compare_all(size: tuple[int, int]) -> None:
    colour = photos(size)
    grey = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in colour]
    person = partial(hogscan.load("person-linear").detect, threads=1)
    scans = {
        f"Exact Dalal-Triggs scan, own pyramid, {target}": on_target(target, same_scan())
        for target in reversed(hogscan.available_targets())
    }
    compare(size, colour, ("OpenCV", opencv_people()), scans | {"`person-linear`": person})
    face = partial(hogscan.load("face-linear").detect, threads=1)
    faces = {
        "`face-linear`, `min_size=80`": partial(face, min_size=80),
        "`face-linear`, from 28 px": face,
    }
    compare(size, colour, ("dlib, from 80 px", dlib.get_frontal_face_detector()), faces)

    planes = {id(image): vlfeat.to_planes(image) for image in grey}
    cells = {"Dense 31 channels, grey": hogscan.Felzenszwalb(8).compute}
    compare(size, grey, ("VLFeat", lambda image: vlfeat.hog_of_planes(planes[id(image)], 8)), cells)
    blocks = {"Dense Dalal-Triggs, grey": hogscan.DalalTriggs().compute}
    whole = cv2.HOGDescriptor(size, (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, True)
    compare(size, grey, ("OpenCV", whole.compute), blocks)
    skimage_hog = partial(skimage.feature.hog, cells_per_block=(2, 2), transform_sqrt=True)
    compare(size, grey, ("scikit-image", skimage_hog), blocks)
    compare(
        size,
        colour,
        ("one thread", person),
        {"`person-linear`, two threads": partial(person, threads=2)},
    )


if __name__ == "__main__":
    print(machine())
    print(", ".join(f"{peer.__name__} {peer.__version__}" for peer in (cv2, dlib, skimage)))
    print(f"dlib is from dlib-bin {version('dlib-bin')}, twice as fast as a build from source")
    print_header("Work", "Size", "hogscan", "Peer", "Its time", "Ratio")
    for size in SIZES:
        compare_all(size)
