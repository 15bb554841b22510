"""The C++ example prints the boxes that Python finds: compare_example.py PROGRAM"""

import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

import hogscan


def compare(model: str, photo: Path, threshold: float | None = None) -> None:
    for mode, picture in ("RGB", "picture.ppm"), ("L", "picture.pgm"):
        Image.open(photo).convert(mode).save(picture)
        command = [sys.argv[1], model, picture, *([] if threshold is None else [str(threshold)])]
        printed = subprocess.check_output(command, text=True)
        found = hogscan.load(model).detect(picture, threshold=threshold)
        expected = [
            " ".join([*(f"{edge:.2f}" for edge in box), f"{score:.3f}"]) for box, score in found
        ]
        assert expected and printed.splitlines() == expected, (command, printed, expected)
        print(f"{' '.join(command)}: the same {len(found)} boxes as Python")


astronaut = Path(__file__).parents[1] / "examples/astronaut.jpg"
compare("face", astronaut)
# Nobody stands in this picture, so it takes a low threshold to have boxes to compare.
compare("person-linear", astronaut, threshold=-1.5)
if "HOGSCAN_DATA" in os.environ:
    compare("person", Path(os.environ["HOGSCAN_DATA"], "inria/train_scenes/crop001002.jpg"))
