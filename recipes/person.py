"""Trains the built-in `person` model: HOGSCAN_DATA=... python recipes/person.py"""

import hogscan
from data import MODELS, empty, labelled, partly_labelled, person_crops

detector = hogscan.train(
    labelled("people_wild/train.json")
    + partly_labelled("inria/train_scenes.json")
    + person_crops()
    + empty("inria/train_negatives"),
    label="person",
    min_size=96,
    cell=4,
    mirror=True,
    verifier=True,
    width=1.5,
    proposals=125,
    consistency=0.5,
    steps=(9000, 33_000),
    memory=6000,
    checkpoint="person.checkpoint",
)
# The advice is for those who can label more.
detector.replace(report=detector.report | {"advice": []}).save(MODELS / "person.hogscan")
