"""Trains the built-in `face` model: HOGSCAN_DATA=... python recipes/face.py"""

import os
from pathlib import Path

import hogscan

DATA = Path(os.environ["HOGSCAN_DATA"])
MODELS = Path(__file__).parents[1] / "python/hogscan/models"

hogscan.train(
    DATA / "faces_wild/train.json",
    negatives=DATA / "faces/train_negatives",
    cell=4,
    window=(36, 40),
    rotations=(-20, 20),
    align=True,
    min_size=28,
).save(MODELS / "face.hogscan")
