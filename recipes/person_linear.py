"""Trains the built-in `person-linear` model: HOGSCAN_DATA=... python recipes/person_linear.py"""

import hogscan
from data import DATA, MODELS, PERSON_IN_CROP

trained = hogscan.train(
    crops=DATA / "inria/train_crops",
    negatives=DATA / "inria/train_negatives",
    label="person",
    cell=8,
    window=(64, 128),
    object_box=PERSON_IN_CROP,
    align=True,
    # As fine a search as twelve levels to the octave, for a third of the features.
    sizes=4,
    scale_step=2 ** (1 / 3),
    min_size=96,
    padding=32,
    overlap=0.65,
)
# Chosen on the INRIA training scenes, with a model that had seen none of their people.
tuned = trained.replace(size_prior=0.15, border_prior=1, threshold=0.42, report={})
tuned.save(MODELS / "person-linear.hogscan")
