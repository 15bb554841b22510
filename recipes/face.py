"""Trains the built-in `face` model: HOGSCAN_DATA=... python recipes/face.py

Seven templates: one frontal, two turned, and the turned ones tilted each way. The mixture was
chosen on faces in other training photos.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import rotate
from scipy.sparse.linalg import svds

import hogscan
from hogscan.cli.summary import describe
from hogscan.images import files_under
from hogscan.training.held_out import HeldOut
from hogscan.training.rejection import calibrate_stages
from hogscan.training.svm import fit_svm

DATA = Path(os.environ["HOGSCAN_DATA"])
OUTPUT = Path(__file__).parents[1] / "python/hogscan/models/face.hogscan"

WINDOW = (36, 36)
DESCRIPTOR = hogscan.Felzenszwalb(cell=4)
SETTINGS = hogscan.Settings(
    min_size=20, scale_step=2 ** (1 / 8), padding=4, overlap=0.4, averaging=True, grey=True
)
TILT = 20
C = 0.008
# Each template's bias is set so that this many windows of the held-out negatives pass LEVEL.
# Turned heads are the most common in photos, so their templates may make the most mistakes.
MISTAKES = {"turned": 40, "frontal": 20, "tilted": 10}
LEVEL = -0.3


def grey_pictures(paths: list[Path]) -> list[np.ndarray]:
    return [np.asarray(Image.open(path).convert("L")) for path in paths]


def tilted(crop: np.ndarray, degrees: float) -> np.ndarray:
    turned = rotate(crop.astype(np.float32), degrees, reshape=False, mode="nearest")
    return turned.clip(0, 255).round().astype(np.uint8)


def facing_one_way(crops: np.ndarray) -> np.ndarray:
    """The most lopsided first. A face differs from its mirror image mostly by where it looks."""
    mirrored = crops[:, :, ::-1]
    difference = DESCRIPTOR.compute_batch(crops) - DESCRIPTOR.compute_batch(mirrored)
    turn = difference @ svds(difference, 1, random_state=0)[2][0]
    return np.where(turn[:, None, None] < 0, mirrored, crops)[np.argsort(-abs(turn))]


def detector_of(*templates: hogscan.Template) -> hogscan.Detector:
    return hogscan.Detector(DESCRIPTOR, templates, SETTINGS, "face")


def mistakes(template: hogscan.Template, tilt: float, picture: np.ndarray) -> np.ndarray:
    """The features of the strongest windows in a picture without faces."""
    detector = detector_of(template).replace(threshold=-1.05, min_size=36, averaging=False)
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


def with_threshold(
    detector: hogscan.Detector, faces: np.ndarray, negatives: list[np.ndarray]
) -> hogscan.Detector:
    """Held-out crops and pictures, weighed as if each picture held one face."""
    found = [detector.detect(face, threshold=-1, min_size=33).scores for face in faces]
    results = HeldOut(
        true_scores=[float(scores[0]) for scores in found if len(scores)],
        false_scores=[
            s for n in negatives for s in detector.detect(n, threshold=-1).scores.tolist()
        ],
        objects=len(faces),
        images=len(negatives),
        false_weight=len(faces) / len(negatives),
    )
    threshold = results.best_threshold()
    return detector.replace(threshold=threshold, report={"held_out": results.summary(threshold)})


if __name__ == "__main__":
    crops = np.array(grey_pictures(files_under(DATA / "faces/train_crops")))
    scenes = files_under(DATA / "faces/train_negatives")
    streets = files_under(DATA / "inria/train_negatives")
    negatives = grey_pictures([path for index, path in enumerate(scenes) if index % 5])
    negatives += [picture[:, ::-1] for picture in negatives] + grey_pictures(streets[:900])
    np.random.default_rng(0).shuffle(negatives)
    held_out = grey_pictures(scenes[::5] + streets[900::6])
    left = facing_one_way(crops[:-300])
    right = left[:, :, ::-1]
    poses = [("frontal", np.concatenate([left[3000:], right[3000:]]), 0)]
    # The most lopsided of all owe it to their lighting or background.
    poses += [("turned", side[1000:4000], 0) for side in (left, right)]
    poses += [("tilted", side[500:4500], tilt) for side in (left, right) for tilt in (TILT, -TILT)]
    with ThreadPoolExecutor(hogscan.default_threads()) as pool:
        mixture = detector_of(*pool.map(partial(fit, negatives, held_out), poses))
    final = with_threshold(mixture, crops[-300:], held_out)
    final.save(OUTPUT)
    print(describe(final))
