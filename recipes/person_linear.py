"""Trains the built-in `person-linear` model: HOGSCAN_DATA=... python recipes/person_linear.py"""

import hogscan
from data import DATA, MODELS, PERSON_IN_CROP

hogscan.train(
    crops=DATA / "inria/train_crops",
    negatives=DATA / "inria/train_negatives",
    label="person",
    descriptor=hogscan.Felzenszwalb(cell=8, colour=True),
    window=(64, 128),
    object_box=PERSON_IN_CROP,
    align=True,
    # As fine a search as twelve levels to the octave, for a third of the features.
    sizes=4,
    scale_step=2 ** (1 / 3),
    min_size=96,
    padding=16,
    overlap=0.65,
).save(MODELS / "person-linear.hogscan")
