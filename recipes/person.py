"""Trains the built-in `person` model: HOGSCAN_DATA=... python recipes/person.py"""

import os
from pathlib import Path

import hogscan

INRIA = Path(os.environ["HOGSCAN_DATA"], "inria")
OUTPUT = Path(__file__).parents[1] / "python/hogscan/models/person.hogscan"

if __name__ == "__main__":
    detector = hogscan.train(
        crops=INRIA / "train_crops",
        negatives=INRIA / "train_negatives",
        label="person",
        descriptor=hogscan.DalalTriggs(),
        window=(64, 128),
        object_box=(28, 32, 68, 128),
    )
    detector.save(OUTPUT)
    print(detector.report)
