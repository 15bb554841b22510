"""Trains the built-in `face-linear` model: HOGSCAN_DATA=... python recipes/face_linear.py"""

import hogscan
from data import MODELS, empty, labelled, without_people

hogscan.train(
    labelled("faces_wild/train.json")[::2] + without_people()[::4] + empty("faces/train_negatives"),
    label="face",
    cell=4,
    window=(36, 44),
    rotations=(-20, 20),
    align=True,
    min_size=28,
    padding=16,
).save(MODELS / "face-linear.hogscan")
