"""Trains the built-in `face` model: HOGSCAN_DATA=... python recipes/face.py

Eight templates: faces that are a little lopsided, the same with a synthetic turn, and the same
tilted each way, for the left and the right. The mixture was chosen on faces in other training
photos, where a frontal template added nothing.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import map_coordinates, rotate
from scipy.sparse.linalg import svds

import hogscan
from hogscan.cli.summary import describe
from hogscan.io.images import files_under
from hogscan.training.rejection import calibrate_stages
from hogscan.training.svm import fit_svm

DATA = Path(os.environ["HOGSCAN_DATA"])
OUTPUT = Path(__file__).parents[1] / "python/hogscan/models/face.hogscan"

WINDOW = (36, 36)
DESCRIPTOR = hogscan.Felzenszwalb(cell=4)
# Three quarters of all mistakes on the held-out negatives are smaller than this.
MIN_SIZE = 28
SETTINGS = hogscan.Settings(
    min_size=MIN_SIZE, scale_step=2 ** (1 / 8), padding=4, overlap=0.4, averaging=True
)
TILT = 20
TURN = 3
C = 0.02
# Each template's bias is set so that this many windows of the held-out negatives pass LEVEL.
# Rarer poses may make fewer mistakes.
MISTAKES = {"upright": 40, "turned": 20, "tilted": 10}
LEVEL = -0.3
# Mistakes get 8 times rarer for each doubling of size, and 200 times for each unit of score. That
# would call for 0.33 if all sizes of face were equally common, but small ones are more so.
SIZE_PRIOR = 0.2
MISTAKES_PER_PICTURE = 0.1


def grey_pictures(paths: list[Path]) -> list[np.ndarray]:
    return [np.asarray(Image.open(path).convert("L")) for path in paths]


def tilted(crop: np.ndarray, degrees: float) -> np.ndarray:
    turned = rotate(crop.astype(np.float32), degrees, reshape=False, mode="nearest")
    return turned.clip(0, 255).round().astype(np.uint8)


def turned(crop: np.ndarray, pixels: float) -> np.ndarray:
    """Moves the middle of the face sideways and leaves its outline, as turning the head does."""
    y, x = np.indices(crop.shape, np.float32)
    depth = np.exp(-(((x - 17.5 - pixels) / 13) ** 2) - ((y - 20.5) / 24) ** 2)
    moved = map_coordinates(crop.astype(np.float32), [y, x - pixels * depth], mode="nearest")
    return moved.clip(0, 255).round().astype(np.uint8)


def one_sided(crops: np.ndarray) -> np.ndarray:
    """Mirrored so that all lean one way along their main axis of asymmetry, the farthest first."""
    mirrored = crops[:, :, ::-1]
    features = DESCRIPTOR.compute_batch(crops)
    difference = features - DESCRIPTOR.compute_batch(mirrored)
    axis = svds(difference, 1, random_state=0)[2][0]
    # The axis has no sign of its own.
    leftwards = DESCRIPTOR.compute_batch([turned(crop, -TURN) for crop in crops]) - features
    turn = difference @ axis * -np.sign(leftwards.mean(axis=0) @ axis)
    return np.where(turn[:, None, None] < 0, mirrored, crops)[np.argsort(-abs(turn))]


def detector_of(*templates: hogscan.Template) -> hogscan.Detector:
    return hogscan.Detector(DESCRIPTOR, templates, SETTINGS, "face")


def mistakes(template: hogscan.Template, tilt: float, picture: np.ndarray) -> np.ndarray:
    """The features of the strongest windows in a picture without faces."""
    detector = detector_of(template).replace(threshold=-1.05, min_size=32, averaging=False)
    found = detector.detect(picture, padding=0, overlap=0.8, threads=1, features=not tilt)
    if not tilt:
        return found.features[:20]
    # Tilting a crop invents its corners. Negatives get the same, or the SVM would learn them.
    source = Image.fromarray(picture)
    cut = [source.resize(WINDOW, Image.BOX, tuple(box)) for box in found.boxes[:20].tolist()]
    return features_of([tilted(np.asarray(crop), -tilt) for crop in cut], tilt)


def features_of(crops: list[np.ndarray], tilt: float) -> np.ndarray:
    features = DESCRIPTOR.compute_batch([tilted(crop, tilt) if tilt else crop for crop in crops])
    return features.reshape(len(crops), np.prod(DESCRIPTOR.shape(WINDOW)))


def fit(
    negatives: list[np.ndarray], held_out: list[np.ndarray], pose: tuple[str, np.ndarray, float]
) -> hogscan.Template:
    kind, faces, tilt = pose
    thumbnails = [np.asarray(Image.fromarray(picture).resize(WINDOW)) for picture in negatives]
    examples = features_of([*faces, *thumbnails], tilt)
    # Growing batches, since the first templates are poor. Their pictures are mined again last.
    count = len(negatives)
    batches = np.split(np.arange(count), [count // 32, count // 8, count // 4, count // 2])
    for batch in [*batches, np.arange(count // 4), []]:
        labels = np.where(np.arange(len(examples)) < len(faces), 1.0, -1.0)
        weights, bias = fit_svm(examples, labels, C)
        weights = weights.reshape(DESCRIPTOR.shape(WINDOW))
        stages = calibrate_stages(examples, weights, bias)
        template = hogscan.Template(WINDOW, weights, bias, stages=stages)
        examples = np.concatenate(
            [examples, *(mistakes(template, tilt, negatives[i]) for i in batch)]
        )

    scan = partial(detector_of(template).detect, threshold=-1.2, min_size=30, threads=1)
    false_scores = np.sort(np.concatenate([scan(picture).scores for picture in held_out]))
    bias += LEVEL - float(false_scores[-MISTAKES[kind]])
    return replace(template, bias=bias, stages=calibrate_stages(examples, weights, bias))


def with_threshold(detector: hogscan.Detector, negatives: list[Path]) -> hogscan.Detector:
    """From held-out pictures without faces. Held-out crops score higher than faces in photos."""
    scores = np.concatenate([detector.detect(path, threshold=-1).scores for path in negatives])
    threshold = np.sort(scores)[-round(MISTAKES_PER_PICTURE * len(negatives))]
    return detector.replace(threshold=round(float(threshold), 2))


if __name__ == "__main__":
    crops = np.array(grey_pictures(files_under(DATA / "faces/train_crops")))
    scenes = files_under(DATA / "faces/train_negatives")
    streets = files_under(DATA / "inria/train_negatives")
    negatives = grey_pictures([path for index, path in enumerate(scenes) if index % 5])
    negatives += [picture[:, ::-1] for picture in negatives] + grey_pictures(streets[:900])
    np.random.default_rng(0).shuffle(negatives)
    held_out = scenes[::5] + streets[900::6]
    left = one_sided(crops)
    right = left[:, :, ::-1]
    # The most lopsided of all owe it to their lighting or background.
    poses = [("upright", side[1000:4000], 0) for side in (left, right)]
    moved = np.array([turned(crop, -TURN) for crop in left[300:3000]])
    poses += [("turned", side, 0) for side in (moved, moved[:, :, ::-1])]
    poses += [("tilted", side[500:4500], tilt) for side in (left, right) for tilt in (TILT, -TILT)]
    with ThreadPoolExecutor(hogscan.default_threads()) as pool:
        mixture = detector_of(*pool.map(partial(fit, negatives, grey_pictures(held_out)), poses))
    final = with_threshold(mixture.replace(size_prior=SIZE_PRIOR), held_out)
    final.save(OUTPUT)
    print(describe(final))
