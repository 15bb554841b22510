"""Trains the built-in `person` model: HOGSCAN_DATA=... python recipes/person.py"""

import os
from pathlib import Path

import hogscan

DATA = Path(os.environ["HOGSCAN_DATA"])
MODELS = Path(__file__).parents[1] / "python/hogscan/models"

hogscan.train(
    crops=DATA / "inria/train_crops",
    negatives=DATA / "inria/train_negatives",
    label="person",
    descriptor=hogscan.Felzenszwalb(cell=8, colour=True),
    window=(64, 128),
    # The median of the training scenes' labels, measured from the windows that find them.
    object_box=(30, 28, 66, 127),
    align=True,
    # As fine a search as twelve levels to the octave, for a third of the features.
    sizes=4,
    scale_step=2 ** (1 / 3),
    min_size=96,
    padding=16,
    overlap=0.65,
).save(MODELS / "person.hogscan")
