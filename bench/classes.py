"""Training with no option on sets of any kind: python bench/classes.py [PART]...

The parts are sets, growth, angles and example.
Each set trains in a process of its own, through the command, and is scored on its test split.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import hogscan
import one_example
import turning
from common import data_folder, machine, print_header, print_row, race
from hogscan.labels import Scene, read_labels

SETS = ["blood", "chess", "circuits", "road_signs", "aerial"]
#: Those whose objects stand upright.
TURNED_SETS = ["chess", "road_signs"]
_BIN_EDGES = [0, 0.2, 0.5, 0.8, 1]
# In a smaller bin, chance alone moves the observed precision by over 0.1.
_FEWEST_IN_A_BIN = 25


def training_labels(name: str) -> Path:
    return data_folder() / name / "train.json"


def trained(labels: Path, *options: str) -> tuple[hogscan.Detector, str]:
    """Also the time and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.hogscan")
        command = [sys.executable, "-m", "hogscan", "train", labels, "-o", model, *options]
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Training on {labels} failed.")
        return hogscan.load(
            model
        ), f"{time.perf_counter() - start:.0f} s, {usage.ru_maxrss >> 10} MiB"


def test_scenes(name: str) -> list[Scene]:
    return read_labels(data_folder() / name / "test.json").scenes


def worst_bin(results: hogscan.Evaluation) -> str:
    """The largest gap between the mean probability in a bin and the precision there.

    In brackets, how often outcomes drawn with those very probabilities give as large a gap.
    """
    pictures = [one for own in results.per_class.values() for one in own.matched]
    chances = np.concatenate([one.found.probabilities[one.outcomes >= 0] for one in pictures])
    are_right = np.concatenate([one.outcomes[one.outcomes >= 0] for one in pictures])
    bins = np.digitize(chances, _BIN_EDGES[1:-1])
    members = [own for own in bins == np.unique(bins)[:, None] if own.sum() >= _FEWEST_IN_A_BIN]

    def gap(outcomes: np.ndarray) -> float:
        return max(abs((chances - outcomes)[own].mean()) for own in members)

    drawn = np.random.default_rng(0).random((1000, len(chances))) < chances
    return f"{gap(are_right):.2f} ({np.mean([gap(one) >= gap(are_right) for one in drawn]):.0%})"


def sets() -> None:
    titles = "Training", "Mean AP", "At 0.5:0.95", "Precision", "Recall", "Worst bin", "Scan"
    print_header("Set", "Classes", *titles)
    for name in SETS:
        (detector, cost), scenes = trained(training_labels(name)), test_scenes(name)
        results = hogscan.evaluate(detector, scenes)
        figures = (
            results.average_precision,
            results.coco_precisions.mean(),
            results.precision,
            results.recall,
        )
        scanners = [detector] + (
            [trained(training_labels(name), "--label", "white-pawn", "--verifier")[0]]
            if name == "chess"
            else []
        )
        images = [hogscan.read_image(scene.image) for scene in scenes[::8]]
        times = race([partial(one.detect, threads=1) for one in scanners], images, 3)
        scan = "; for one class ".join(f"{1000 * seconds:.0f} ms" for seconds in times)
        print_row(
            f"`{name}`",
            len(detector.labels),
            cost,
            *(f"{x:.3f}" for x in figures),
            worst_bin(results),
            scan,
        )


def write_copies(scenes: list[Scene], folder: Path) -> Path:
    """The label file of a new set, with a file for each of the scenes."""
    with (labels := folder / "labels.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["filename", "class", "xmin", "ymin", "xmax", "ymax"])
        for index, scene in enumerate(scenes):
            name = f"{index}{Path(scene.image).suffix}"
            shutil.copy(scene.image, folder / name)
            table.writerows(
                (name, label, *box) for label, box in zip(scene.classes, scene.boxes, strict=True)
            )
    return labels


def growth() -> None:
    """Ten copies of each picture, which no longer all fit in the trainer's memory."""
    print_header("Set, ten times", "Pictures", "Training")
    for name in SETS:
        scenes = read_labels(training_labels(name)).scenes * 10
        with tempfile.TemporaryDirectory() as folder:
            print_row(f"`{name}`", len(scenes), trained(write_copies(scenes, Path(folder)))[1])


def angles() -> None:
    titles = "Training", "Found", "Within 8 degrees", "Precision", "Within 8 degrees, unturned"
    print_header("Set, turned at random", *titles)
    for name in TURNED_SETS:
        detector, cost = trained(training_labels(name), "--rotations", "any")
        shares = turning.found_when_turned(detector, test_scenes(name))
        unturned = turning.found_when_turned(detector, test_scenes(name), 0)[1]
        print_row(f"`{name}`", cost, *(f"{share:.0%}" for share in (*shares, unturned)))


if __name__ == "__main__":
    print(machine())
    parts = {"sets": sets, "growth": growth, "angles": angles, "example": one_example.compare}
    for part in sys.argv[1:] or parts:
        parts[part]()
