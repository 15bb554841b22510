"""Trains the built-in `person` model: HOGSCAN_DATA=... python recipes/person.py

Four templates, 6% apart in size, share a pyramid of three levels to the octave. That is as fine a
search as twelve levels, for a third of the features. The settings were chosen on the INRIA
training scenes, with their people's crops left out.
"""

import os
from pathlib import Path

import numpy as np
from PIL import Image

import hogscan
from hogscan.boxes import centres, sides
from hogscan.cli.summary import describe
from hogscan.evaluation.matching import match
from hogscan.io.images import files_under
from hogscan.labels import read_labels
from hogscan.training.held_out import HeldOut

INRIA = Path(os.environ["HOGSCAN_DATA"], "inria")
OUTPUT = Path(__file__).parents[1] / "python/hogscan/models/person.hogscan"

CROP = np.array([96, 160])
# The median of the training scenes' labels, measured from the windows that find them.
PERSON = np.array([30, 28, 66, 127])
SCALE_STEP = 2 ** (1 / 3)
# By how many twelfths of an octave each is larger than the crops.
WINDOWS = {-1: (64, 120), 0: (64, 128), 1: (64, 136), 2: (72, 144)}
MOST_SHIFT = 4.5
MOST_ZOOM = 1.09


def fit(crops: list[Image.Image], index: int, rounds: int = 2) -> hogscan.Detector:
    zoom = SCALE_STEP ** (index / len(WINDOWS))
    size = 2 * (CROP * zoom / 2).round().astype(int)
    x, y = (CROP - size / zoom) / 2
    enlarge = (1 / zoom, 0, x, 0, 1 / zoom, y)
    return hogscan.train(
        crops=[crop.transform(tuple(size), Image.AFFINE, enlarge, Image.BICUBIC) for crop in crops],
        negatives=INRIA / "train_negatives",
        label="person",
        descriptor=hogscan.Felzenszwalb(cell=8, colour=True),
        window=WINDOWS[index],
        object_box=tuple((PERSON - [x, y, x, y]) * zoom),
        min_size=96,
        scale_step=1.12,
        padding=16,
        overlap=0.65,
        rounds=rounds,
    )


def fit_all_sizes(crops: list[Image.Image]) -> hogscan.Detector:
    parts = [fit(crops, index) for index in WINDOWS]
    return parts[0].replace(templates=[part.templates[0] for part in parts], scale_step=SCALE_STEP)


def aligned(crop: Image.Image, detector: hogscan.Detector) -> Image.Image:
    """Moves the best window nearby to the middle. People who line up give a sharper template."""
    height = sides(PERSON)[1]
    found = detector.detect(
        crop,
        threshold=-10,
        min_size=height / MOST_ZOOM,
        max_size=height * MOST_ZOOM,
        scale_step=MOST_ZOOM**0.5,
        stride=2,
        padding=0,
        overlap=1,
        exact=True,
        threads=1,
    )
    best = found.boxes[(abs(centres(found.boxes) - centres(PERSON)) <= MOST_SHIFT).all(axis=1)][0]
    zoom = sides(best)[1] / height
    x, y = centres(best) - zoom * centres(PERSON)
    return crop.transform(crop.size, Image.AFFINE, (zoom, 0, x, 0, zoom, y), Image.BICUBIC)


def held_out_results(crops: dict[str, Image.Image]) -> HeldOut:
    """On the training scenes, by a model that has seen none of their people."""
    scenes = read_labels(INRIA / "train_scenes.json").scenes
    photos = {Path(scene.image).stem for scene in scenes}
    detector = fit_all_sizes([crop for name, crop in crops.items() if name[:-1] not in photos])
    results = HeldOut(objects=sum(len(scene.boxes) for scene in scenes), images=len(scenes))
    for scene in scenes:
        found = detector.detect(scene.image, threshold=-1)
        outcomes = match(found, scene, aspect=0.41)
        results.true_scores += found.scores[outcomes == 1].tolist()
        results.false_scores += found.scores[outcomes == 0].tolist()
    return results


if __name__ == "__main__":
    crops = {p.stem: Image.open(p).convert("RGB") for p in files_under(INRIA / "train_crops")}
    first = fit(list(crops.values()), 0, rounds=1)
    crops = {name: aligned(crop, first) for name, crop in crops.items()}
    results = held_out_results(crops)
    threshold = results.best_threshold()
    final = fit_all_sizes(list(crops.values()))
    final = final.replace(threshold=threshold, report={"held_out": results.summary(threshold)})
    final.save(OUTPUT)
    print(describe(final))
