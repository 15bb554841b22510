"""How `person-linear` scales with pixels and cores, and Python's share: python bench/scaling.py"""

import heapq
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

import hogscan
from common import SIZES, machine, print_header, print_row, pyramid_pixels, race, usual_photos
from hogscan import _core

PERSON = hogscan.load("person-linear")
LARGE = (6000, 4000)
PEAK_SCRIPT = """
import sys, numpy, hogscan
detector = hogscan.load("person-linear")
print(open("/proc/self/status").read())
detector.detect(numpy.load(sys.argv[1]))
print(open("/proc/self/status").read())
"""


def large_photo() -> None:
    small = usual_photos(SIZES[0], 1)
    # A mosaic, since an enlarged photo would be unnaturally smooth.
    large = np.tile(np.concatenate(small, axis=1), (9, 2, 1))[: LARGE[1], : LARGE[0]].copy()
    detect = partial(PERSON.detect, threads=1)
    times = race([detect, lambda _: detect(large)], small, repeats=3)
    per_pixel = [
        t / pyramid_pixels(PERSON, size) for t, size in zip(times, (SIZES[0], LARGE), strict=True)
    ]
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "large.npy"), large)
        status = subprocess.check_output([sys.executable, "-c", PEAK_SCRIPT, path], text=True)
    before, after = map(int, re.findall(r"VmHWM:\s*(\d+)", status))
    print_header("24 megapixels", "Figure")
    print_row("Time, one thread", f"{1000 * times[1]:.0f} ms")
    print_row("Time per pyramid pixel, against 640x480", f"{per_pixel[1] / per_pixel[0]:.2f}")
    print_row(
        "Peak memory with the image, in images", f"{1024 * (after - before) / large.nbytes:.2f}"
    )


def finish_time(tasks: np.ndarray, cores: int) -> float:
    """Each task goes to the core that is free first, as in the scanner."""
    free = [0.0] * cores
    for seconds in tasks:
        heapq.heapreplace(free, free[0] + seconds)
    return max(free)


def many_cores() -> None:
    print_header("Size", "Cores", "Tiles", "Longest tile", "Extra work", "Predicted speed-up")
    for size in SIZES:
        image = usual_photos(size, 1)[0]
        runs = {cores: [] for cores in (1, 2, 4, 8, 16)}
        for _ in range(15):
            for cores, samples in runs.items():
                start = time.perf_counter()
                octaves, tiles = PERSON.core.task_times(image, _core.Options(threads=cores))
                samples.append((octaves, tiles, time.perf_counter() - start - sum(octaves + tiles)))
        for cores, samples in runs.items():
            octaves, tiles, serial = (
                np.median(part, axis=0) for part in zip(*samples, strict=True)
            )
            work = octaves.sum() + tiles.sum() + serial
            if cores == 1:
                alone = work
                continue
            predicted = finish_time(octaves, cores) + finish_time(tiles, cores) + serial
            shares = (f"{tiles.max() / alone:.1%}", f"{work / alone - 1:.0%}")
            print_row("{}x{}".format(*size), cores, len(tiles), *shares, f"{alone / predicted:.1f}")


def python_share() -> None:
    options = _core.Options(threads=1)
    runners = [
        partial(PERSON.detect, threads=1),
        lambda image: PERSON.core.detect_in_columns(image, options),
    ]
    whole, core = race(runners, usual_photos(SIZES[0], 1), repeats=101)
    random = np.random.default_rng(0)
    corners = random.uniform(0, 2000, (20_000, 2))
    boxes = np.hstack([corners, corners + random.uniform(20, 120, (20_000, 1))])
    tracemalloc.start()
    hogscan.suppress(boxes, random.random(len(boxes)))
    print_header("Python", "Figure")
    print_row("Share of a `person-linear` call on 640x480", f"{1 - core / whole:.1%}")
    print_row(
        "Peak memory to suppress 20,000 boxes", f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"
    )
    tracemalloc.stop()


if __name__ == "__main__":
    print(machine())
    large_photo()
    many_cores()
    python_share()
