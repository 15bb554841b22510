"""Training against dlib's, and its growth with the data: python bench/training.py

Every run is a process of its own with two threads, so that its peak memory is its own. Times are
from labels on disk to a model on disk, without imports.
"""

import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from xml.etree import ElementTree

import dlib
import numpy as np

import hogscan
from common import data_folder, machine, print_header, print_row
from hogscan.labels import Scene, read_labels
from hogscan.training import train

THREADS = 2
#: dlib is stopped once it has taken this many times as long.
PATIENCE = 40

Trainer = Callable[[Path, Path], None]


def train_hogscan(labels: Path, model: Path) -> None:
    train(labels, threads=THREADS).save(model)


def train_dlib(labels: Path, model: Path) -> None:
    options = dlib.simple_object_detector_training_options()
    options.C, options.add_left_right_image_flips, options.num_threads = 5, True, THREADS
    dlib.train_simple_object_detector(str(labels), str(model), options)


def _report_times(trainer: Trainer, labels: Path, model: Path, pipe: Connection) -> None:
    pipe.send(time.time())
    trainer(labels, model)
    pipe.send(time.time())
    pipe.recv()  # Its peak memory is read while it lives.


def measure(
    trainer: Trainer, labels: Path, model: Path, patience: float | None = None
) -> tuple[float, float]:
    """Seconds and peak MiB. A trainer that is stopped after `patience` seconds leaves no model."""
    model.unlink(missing_ok=True)
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_report_times, args=(trainer, labels, model, theirs)
    )
    process.start()
    theirs.close()
    start = ours.recv()
    end = ours.recv() if ours.poll(patience) else time.time()
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
    ours.send(None)
    process.join(5)
    process.kill()
    return end - start, int(peak) / 1024


def write_imglab(scenes: list[Scene], path: Path) -> Path:
    """The one format that both trainers read."""
    dataset = ElementTree.Element("dataset")
    images = ElementTree.SubElement(dataset, "images")
    for scene in scenes:
        image = ElementTree.SubElement(images, "image", file=str(Path(scene.image).resolve()))
        for x0, y0, x1, y1 in scene.boxes.round().astype(int):
            box = {"left": x0, "top": y0, "width": x1 - x0, "height": y1 - y0}
            ElementTree.SubElement(image, "box", {name: str(value) for name, value in box.items()})
    ElementTree.ElementTree(dataset).write(path, "utf-8")
    return path


def dlib_precision(model: Path, scenes: list[Scene]) -> str:
    """AP down to threshold -1, at the enlargement that dlib chose and at the best of three."""
    chosen = dlib.simple_object_detector(str(model)).upsampling_amount
    detector = dlib.fhog_object_detector(str(model))
    images = [np.ascontiguousarray(hogscan.read_image(scene.image)[:, :, :3]) for scene in scenes]

    def detect(image: np.ndarray, doublings: int) -> hogscan.Detections:
        rectangles, scores, _ = detector.run(image, doublings, -1)
        boxes = [(r.left(), r.top(), r.right() + 1, r.bottom() + 1) for r in rectangles]
        return hogscan.Detections(np.array(boxes, "f4").reshape(-1, 4), np.array(scores, "f4"))

    precisions = [
        hogscan.evaluate([detect(image, doublings) for image in images], scenes).average_precision
        for doublings in range(3)
    ]
    return f"{precisions[chosen]:.3f} (best enlargement: {max(precisions):.3f})"


def against_dlib(sets: Path, scratch: Path) -> None:
    print_header("Set", "Trainer", "Time", "Peak memory", "AP")
    for name, training, test in [
        ("imglab faces", sets / "faces_imglab/training.xml", sets / "faces_imglab/testing.xml"),
        ("Licence plates", sets / "plates_voc/train", sets / "plates_voc/valid"),
    ]:
        labels = write_imglab(read_labels(training).scenes, scratch / "labels.xml")
        scenes, model = read_labels(test).scenes, scratch / "model"
        seconds, peak = measure(train_hogscan, labels, model)
        precision = hogscan.evaluate(hogscan.load(model), scenes).average_precision
        print_row(name, "hogscan", f"{seconds:.1f} s", f"{peak:.0f} MiB", f"{precision:.3f}")
        theirs, their_peak = measure(train_dlib, labels, model, PATIENCE * seconds)
        time_cell = f"{theirs:.1f} s ({theirs / seconds:.1f} times)"
        memory_cell = f"{their_peak:.0f} MiB ({their_peak / peak:.1f} times)"
        outcome = dlib_precision(model, scenes) if model.exists() else "Stopped unfinished"
        print_row(name, "dlib", time_cell, memory_cell, outcome)


def growth(sets: Path, scratch: Path) -> None:
    print_header("Licence-plate frames", "Time", "Peak memory")
    scenes = read_labels(sets / "plates_voc/train").scenes
    for copies in (1, 10):
        repeated = []
        for index, scene in enumerate(scenes * copies):
            copy = scratch / f"{copies}-{index}.jpg"
            copy.write_bytes(Path(scene.image).read_bytes())
            repeated.append(Scene(copy, scene.boxes))
        labels = write_imglab(repeated, scratch / "labels.xml")
        seconds, peak = measure(train_hogscan, labels, scratch / "model")
        print_row(len(repeated), f"{seconds:.1f} s", f"{peak:.0f} MiB")


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        against_dlib(data_folder() / "small_sets", Path(folder))
        growth(data_folder() / "small_sets", Path(folder))
