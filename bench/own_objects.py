"""Default training on small sets, scored on their test splits: python bench/own_objects.py"""

import time

import hogscan
from common import data_folder, print_header, print_row

# The name, training labels, test labels, and options of the evaluation.
SETS = [
    ("Stop signs", "small_sets/stop_signs_yolo/train", "small_sets/stop_signs_yolo/valid", {}),
    (
        "imglab faces",
        "small_sets/faces_imglab/training.xml",
        "small_sets/faces_imglab/testing.xml",
        {},
    ),
    (
        "Clocks, `min_size=28`",
        "small_sets/clocks_imglab/recursos/train_clock.xml",
        "small_sets/clocks_imglab/recursos/test_clock.xml",
        {"min_size": 28},
    ),
    ("Licence plates", "small_sets/plates_voc/train", "small_sets/plates_voc/valid", {}),
    (
        "People, `aspect=0.41`",
        "inria/train_scenes.json",
        "inria/test_scenes.json",
        {"aspect": 0.41},
    ),
]

if __name__ == "__main__":
    print_header("Set", "Objects", "Training", "AP", "Miss rate", "Precision", "Recall")
    for name, training, test, options in SETS:
        start = time.perf_counter()
        detector = hogscan.train(data_folder() / training)
        seconds = time.perf_counter() - start
        results = hogscan.evaluate(detector, data_folder() / test, **options)
        figures = (
            results.average_precision,
            results.log_average_miss_rate,
            results.precision,
            results.recall,
        )
        print_row(
            name, detector.report["objects"], f"{seconds:.0f} s", *(f"{f:.3f}" for f in figures)
        )
