"""`hogscan.cv` against OpenCV 4 on the INRIA test scenes: python bench/opencv.py [--every N]"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import time
from typing import Any

import cv2
import numpy as np

import hogscan
from common import data_folder, machine, print_header, print_row
from hogscan.labels import read_labels

# The part of a window's width and height on each side of the person.
MARGIN = 0.12
Found = tuple[Any, Any]


def people_finder(module: Any, coefficients: np.ndarray) -> Any:
    hog = module.HOGDescriptor()
    hog.setSVMDetector(coefficients)
    return hog


def scan_in_turns(
    hogs: list[Any], images: list[np.ndarray], **options: Any
) -> tuple[list[list[Found]], np.ndarray]:
    """Each one's results, and its mean seconds per image."""
    results: list[list[Found]] = [[] for _ in hogs]
    seconds = np.zeros(len(hogs))
    for image in images:
        for index, hog in enumerate(hogs):
            start = time.perf_counter()
            results[index].append(hog.detectMultiScale(image, **options))
            seconds[index] += time.perf_counter() - start
    return results, seconds / len(images)


def returned(expected: Found, found: Found) -> int:
    """How many of the expected boxes have a found one with every edge within 2 px."""
    a, b = (np.reshape(rects, (-1, 2, 2)).cumsum(axis=1) for rects, _ in (expected, found))
    return int((abs(a[:, None] - b) <= 2).all(axis=(2, 3)).any(axis=1).sum())


def people_in(found: Found) -> hogscan.Detections:
    corner, size = np.hsplit(np.reshape(found[0], (-1, 4)), 2)
    boxes = np.hstack([corner + MARGIN * size, corner + (1 - MARGIN) * size])
    order = np.argsort(found[1])[::-1]
    return hogscan.Detections(boxes[order], np.array(found[1])[order])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use every Nth scene")
    scenes = read_labels(data_folder() / "inria/test_scenes.json").scenes
    scenes = scenes[:: parser.parse_args().every]
    images = [cv2.imread(str(scene.image)) for scene in scenes]
    cv2.setNumThreads(1)
    coefficients = cv2.HOGDescriptor_getDefaultPeopleDetector()
    hogs = [people_finder(module, coefficients) for module in (cv2, hogscan.cv)]
    scan_in_turns(hogs, images[:1])

    print(f"{machine()}; OpenCV {cv2.__version__}; {len(scenes)} scenes; one thread each")
    print_header(
        "Stride", "Padding", "OpenCV's boxes", "Ours", "Within 2 px", "OpenCV ms", "Our ms", "Ratio"
    )
    by_default = {}
    for stride, padding in [(8, 0), (8, 16), (4, 0), (4, 16)]:
        (theirs, ours), (slow, fast) = scan_in_turns(
            hogs, images, winStride=(stride, stride), padding=(padding, padding)
        )
        by_default.setdefault("OpenCV's", theirs)
        counts = [sum(len(rects) for rects, _ in results) for results in (theirs, ours)]
        share = sum(map(returned, theirs, ours)) / counts[0]
        times = f"{1000 * slow:.1f}", f"{1000 * fast:.1f}", f"{slow / fast:.1f}"
        print_row(stride, padding, *counts, f"{share:.1%}", *times)

    own = people_finder(hogscan.cv, hogscan.cv.HOGDescriptor_getDefaultPeopleDetector())
    by_default["hogscan's"] = [own.detectMultiScale(image) for image in images]
    print_header("Coefficients, default arguments", "AP", "Precision", "Recall")
    for name, results in by_default.items():
        result = hogscan.evaluate(map(people_in, results), scenes, aspect=0.41, threshold=0)
        figures = result.average_precision, result.precision, result.recall
        print_row(name, *(f"{figure:.3f}" for figure in figures))
