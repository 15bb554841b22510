"""The built-in models on the test sets, with default settings: python bench/accuracy.py"""

from dataclasses import replace

from PIL import Image

import hogscan
from common import data_folder, print_header, print_row
from hogscan.labels import read_labels

if __name__ == "__main__":
    inria, scans, photos = (
        read_labels(data_folder() / name).scenes
        for name in ("inria/test_scenes.json", "faces/test_scenes.json", "faces/test_photos.json")
    )
    grey = [replace(scene, image=Image.open(scene.image).convert("L")) for scene in inria]
    print_header(
        "Model",
        "Test set",
        "AP",
        "Miss rate",
        "Precision",
        "Recall",
        "AP, exact",
        "Miss rate, exact",
    )
    for model, name, scenes, protocol in [
        ("person", "INRIA scenes", inria, {"aspect": 0.41}),
        ("person", "INRIA scenes in grey", grey, {"aspect": 0.41}),
        ("face", "CMU+MIT", scans, {"iou": 0.3}),
        ("face", "FDDB photos", photos, {"iou": 0.3}),
    ]:
        fast, exact = (
            hogscan.evaluate(hogscan.load(model), scenes, exact=e, **protocol)
            for e in (False, True)
        )
        figures = [
            fast.average_precision,
            fast.log_average_miss_rate,
            fast.precision,
            fast.recall,
            exact.average_precision,
            exact.log_average_miss_rate,
        ]
        print_row(f"`{model}`", name, *(f"{figure:.3f}" for figure in figures))
