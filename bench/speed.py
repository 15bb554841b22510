"""hogscan against its peers, from array in to boxes out: python bench/speed.py

Every ratio comes from one process in which both take turns on the same photos.
"""

import sys
from collections.abc import Callable
from functools import partial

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
    """OpenCV's coefficients over the same levels and windows."""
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
    person = partial(hogscan.load("person").detect, threads=1)
    scans = {
        f"Exact Dalal-Triggs scan, {target}": on_target(target, same_scan())
        for target in reversed(hogscan.available_targets())
    }
    compare(size, colour, ("OpenCV", opencv_people()), scans | {"`person`": person})
    face = partial(hogscan.load("face").detect, min_size=80, threads=1)
    compare(
        size, colour, ("dlib", dlib.get_frontal_face_detector()), {"`face`, `min_size=80`": face}
    )

    planes = {id(image): vlfeat.to_planes(image) for image in grey}
    cells = {"Dense 31 channels, grey": hogscan.Felzenszwalb(8).compute}
    compare(size, grey, ("VLFeat", lambda image: vlfeat.hog_of_planes(planes[id(image)], 8)), cells)
    blocks = {"Dense Dalal-Triggs, grey": hogscan.DalalTriggs().compute}
    whole = cv2.HOGDescriptor(size, (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, True)
    compare(size, grey, ("OpenCV", whole.compute), blocks)
    skimage_hog = partial(skimage.feature.hog, cells_per_block=(2, 2), transform_sqrt=True)
    compare(size, grey, ("scikit-image", skimage_hog), blocks)
    compare(
        size, colour, ("one thread", person), {"`person`, two threads": partial(person, threads=2)}
    )


if __name__ == "__main__":
    print(machine())
    print(", ".join(f"{peer.__name__} {peer.__version__}" for peer in (cv2, dlib, skimage)))
    print(f"dlib was built with AVX: {dlib.USE_AVX_INSTRUCTIONS}")
    print_header("Work", "Size", "hogscan", "Peer", "Its time", "Ratio")
    for size in SIZES:
        compare_all(size)
