"""The C++ example prints the boxes that Python finds: compare_example.py PROGRAM"""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

import hogscan

photos = {"face": Path(__file__).parents[1] / "examples/astronaut.jpg"}
if "HOGSCAN_DATA" in os.environ:
    photos["person"] = Path(os.environ["HOGSCAN_DATA"], "inria/train_scenes/crop001002.jpg")
for model, photo in photos.items():
    Image.open(photo).save("picture.ppm")
    printed = subprocess.check_output([sys.argv[1], model, "picture.ppm"], text=True)
    found = hogscan.load(model).detect("picture.ppm")
    expected = [
        " ".join([*(f"{edge:.2f}" for edge in box), f"{score:.3f}"]) for box, score in found
    ]
    assert expected and printed.splitlines() == expected, (printed, expected)
    print(f"{sys.argv[1]} and Python agree on {len(found)} boxes of {model}")
