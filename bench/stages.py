"""Time per stage on 640x480, beside its limit: python bench/stages.py (needs Linux's perf).

A limit is the stage's count of vector instructions, at four a cycle, or its multiply-adds, stores
or square roots if those take longer. The clock comes from NumPy's matrix product.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import hogscan
from common import SIZES, machine, photos, print_header, print_row, pyramid_pixels

SECONDS = 4
# The stage, its kernels, and its least cycles for 8 pyramid pixels with 256-bit vectors.
STAGES = {
    "exact": [
        ("Octaves and resampling", "split_|halve|resample_|blend_|LevelRows", 22 / 4),
        ("Gamma, gradients and angles", "tone_|angles_", 62 / 4),
        ("Votes", "vote_bins|vote_down", 66 / 4),
        ("Pooling and normalising", "pool_|normalise_", 22 / 4),
        (
            "Scores, bounded in bytes",
            "quantise|sift_|score_windows|Scorer",
            25132 * 3780 / 64 / (3.1e6 / 8),
        ),
    ],
    "person-linear": [
        ("Octaves and resampling", "split_|halve|resample_|blend_|LevelRows", 22 / 4),
        ("Gradients and directions", "directions_", 36 / 4),
        ("Votes", "vote_cells", 8 + 45 / 8 / 4),
        ("Normalising", "normalise_|cell_energy|block_factors", 7 / 4),
        ("Scores, with rejection", "quantise|reject_|score_windows|Scorer", None),
    ],
}


def detector_for(work: str) -> hogscan.Detector:
    if work == "person-linear":
        return hogscan.load("person-linear")
    return hogscan.Detector.from_opencv(np.r_[np.full(3780, 1e-3), -1e3])


def run(work: str) -> None:
    detector, images = detector_for(work), photos(SIZES[0])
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
    return 2000**3 / 16 / min(times)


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


if __name__ == "__main__" and len(sys.argv) > 1:
    run(sys.argv[1])
elif __name__ == "__main__":
    clock = cycles_per_second()
    print(f"{machine()}; {16 * clock / 1e9:.0f} G multiply-adds a second")
    for work, stages in STAGES.items():
        times = profile(work)
        vectors = pyramid_pixels(detector_for(work), SIZES[0]) / 8
        print_header(f"Stage of the {work} scan", "Time", "Limit")
        for name, kernels, cycles in stages:
            seconds = sum(times.pop(key) for key in list(times) if re.search(kernels, key))
            limit = "" if cycles is None else f"{1000 * cycles * vectors / clock:.2f} ms"
            print_row(name, f"{1000 * seconds:.2f} ms", limit)
        print_row("The rest of the core", f"{1000 * sum(times.values()):.2f} ms", "")
