"""Time per stage on 640x480, beside its limit: python bench/stages.py (needs Linux's perf).

A limit is the stage's count of vector instructions, at four a cycle, or its multiply-adds, stores
or square roots if those take longer. The clock comes from NumPy's matrix product, which falls a
little short of the peak.
"""

import os

# A narrower kernel, forced on NumPy, would make the peak look low.
os.environ.pop("OPENBLAS_CORETYPE", None)

import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import hogscan
from common import SIZES, machine, print_header, print_row, pyramid_pixels, usual_photos
from hogscan import _core

SECONDS = 4
# As in the core: boxes this far short of a look still vote.
VOTING_MARGIN = 2
WORKS = ["exact", "person-linear", "face-linear", "face", "person"]
# With 256-bit vectors.
FLOATS_PER_CYCLE, BYTES_PER_CYCLE = 16, 64

#: A stage's name, its kernels, and its least cycles for one picture.
Stage = tuple[str, str, float]


def detector_for(work: str) -> hogscan.Detector:
    if work == "exact":
        return hogscan.Detector.from_opencv(hogscan.cv.HOGDescriptor.getDefaultPeopleDetector())
    return hogscan.load(work).replace(min_size=80) if work == "face-linear" else hogscan.load(work)


@cache
def pictures() -> list[np.ndarray]:
    return usual_photos(SIZES[0])


def patches_per_look(detector: hogscan.Detector, image: np.ndarray) -> list[int]:
    first, *later = looks = detector.verifier.looks
    options = _core.Options(threshold=first.from_score)
    counts = [len(detector.core.proposals(image, first.merge_iou, options))]
    for done, look in enumerate(later, 1):
        core = detector.replace(verifier=replace(detector.verifier, looks=looks[:done])).core
        boxes = core.sifted(
            image, look.merge_iou, _core.Options(threshold=look.from_score - VOTING_MARGIN)
        )
        counts.append(int((boxes["score"] >= look.from_score).sum()))
    return counts


def verifier_stages(detector: hogscan.Detector) -> list[Stage]:
    counts = np.mean([patches_per_look(detector, image) for image in pictures()], axis=0)
    networks = [detector.verifier.networks[look.network] for look in detector.verifier.looks]
    pixels = counts @ [np.prod(network.patch) for network in networks]
    cutting = r"resample_picked<., 0>|blend_rows|standardise|PatchCutter|_taps|select"
    return [
        ("Cutting patches", cutting, pixels / 8 * (22 + 24) / 4),
        (
            "Networks",
            "byte_layer|byte_tiles",
            counts @ [one.multiply_adds for one in networks] / BYTES_PER_CYCLE,
        ),
    ]


def stages_of(detector: hogscan.Detector) -> list[Stage]:
    vectors = pyramid_pixels(detector, SIZES[0]) / 8
    grids = detector.core.layout(SIZES[0], _core.Options())
    weights = np.array([(one.weights.size, one.weights[0].size) for one in detector.templates])
    windows = grids["count"]["width"] * grids["count"]["height"]
    whole, first_row = windows @ weights[grids["first"]["template_index"]] / BYTES_PER_CYCLE
    resampling = (
        "Octaves and resampling",
        "split_|halve|resample_|blend_|_taps|LevelRows",
        vectors * 22 / 4,
    )
    scoring = "quantise|sift_|reject_|score_windows|Scorer"
    if isinstance(detector.descriptor, hogscan.DalalTriggs):
        return [
            resampling,
            ("Gamma, gradients and angles", "tone_|angles_", vectors * 58 / 4),
            ("Votes", "vote_planes|vote_down", vectors * 46 / 4),
            ("Pooling and normalising", "pool_|bins_from|normalise_", vectors * 22 / 4),
            ("Scores", scoring, whole),
        ]
    cells = 8 * vectors / detector.descriptor.cell**2
    return [
        *(verifier_stages(detector) if detector.verifier else []),
        resampling,
        ("Gamma, gradients and angles", "directions_", vectors * 36 / 4),
        ("Votes", "vote_cells", vectors * 8 + cells * 45 / 4),
        (
            "Pooling and normalising",
            "pool_|normalise_|cell_energy|block_factors|add_fixed",
            cells * 46 / 4,
        ),
        ("Scores", scoring, first_row),
    ]


def run(work: str) -> None:
    detector, images = detector_for(work), pictures()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS:
        detector.detect(images[calls % len(images)], threads=1)
        calls += 1
    print(calls)


def cycles_per_second() -> float:
    """A core does two 256-bit multiply-adds a cycle; with wider vectors this counts double."""
    matrix = np.ones((2000, 2000), np.float32)
    times = []
    with threadpool_limits(1):
        for _ in range(5):
            start = time.perf_counter()
            matrix @ matrix
            times.append(time.perf_counter() - start)
    return 2000**3 / FLOATS_PER_CYCLE / min(times)


def profile(work: str) -> dict[str, float]:
    """Seconds per call in each function of the core."""
    with tempfile.TemporaryDirectory() as folder:
        record = str(Path(folder, "perf.data"))
        command = ["perf", "record", "-q", "-e", "cpu-clock", "-c", "250000", "-o", record]
        calls = int(subprocess.check_output([*command, sys.executable, __file__, work]))
        report = subprocess.check_output(
            ["perf", "report", "-i", record, "--stdio", "-n", "--sort", "sym"], text=True
        )
    rows = re.findall(r"%\s+(\d+)\s+\[\.\] (hogscan::.*)", report)
    if not rows:
        sys.exit("The core has no symbols. Install it with: pip install . -C install.strip=false")
    return {name: int(samples) * 250e-6 / calls for samples, name in rows}


def print_table() -> None:
    # A busy machine would make the peak look low, so the best of several moments counts.
    profiles, clocks = zip(*((profile(work), cycles_per_second()) for work in WORKS), strict=True)
    clock, cells = max(clocks), {}
    print(f"{machine()}; {BYTES_PER_CYCLE * clock / 1e9:.0f} G multiply-adds of bytes a second")
    for work, times in zip(WORKS, profiles, strict=True):
        for name, kernels, cycles in stages_of(detector_for(work)):
            seconds = sum(times.pop(key) for key in list(times) if re.search(kernels, key))
            cells[name, work] = f"{1000 * seconds:.2f} ({1000 * cycles / clock:.2f})"
            if name == "Networks":
                cells["Their share of the peak", work] = f"{cycles / clock / seconds:.0%}"
        cells["The rest of the core", work] = f"{1000 * sum(times.values()):.2f}"
    print_header("Milliseconds (limit)", *WORKS)
    for name in dict.fromkeys(name for name, _ in cells):
        print_row(name, *(cells.get((name, work), "") for work in WORKS))


if __name__ == "__main__":
    run(sys.argv[1]) if len(sys.argv) > 1 else print_table()
