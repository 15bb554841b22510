"""What the benchmarks share: data, photos, timing and tables."""

import os
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import hogscan
from hogscan import _core
from hogscan.io.images import as_bytes
from hogscan.labels import Scene, read_labels

ROOT = Path(__file__).resolve().parents[1]
SIZES = [(640, 480), (1920, 1080)]


def data_folder() -> Path:
    if "HOGSCAN_DATA" not in os.environ:
        sys.exit("Set HOGSCAN_DATA to the data folder; docs/accuracy.md says what it holds.")
    return Path(os.environ["HOGSCAN_DATA"])


def machine() -> str:
    info = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", info.read_text() if info.exists() else "", re.M))
    name = fields.get("model name", platform.processor())
    family = (
        f" (family {fields['cpu family']}, model {fields['model']})" if "model" in fields else ""
    )
    return f"{name}{family}, {hogscan.active_target()}, {hogscan.default_threads()} cores"


def photos(size: tuple[int, int], count: int = 5, kind: str = "scenes") -> list[np.ndarray]:
    """Evenly spread over INRIA's training photos: "scenes" with people, or "negatives" without."""
    paths = sorted((data_folder() / f"inria/train_{kind}").glob("*.jpg"))
    if kind == "negatives":
        paths = [path for path in paths if min(Image.open(path).size) >= 480]
    chosen = paths[:: len(paths) // count][:count]
    return [np.array(ImageOps.fit(Image.open(path).convert("RGB"), size)) for path in chosen]


def pyramid_pixels(detector: hogscan.Detector, size: tuple[int, int]) -> float:
    """In all the padded levels of a default scan."""
    grids = detector.core.layout(size, _core.Options())
    scales = np.unique(grids["first"]["scale"])
    return float(
        (np.round(size / scales[:, None]) + 2 * detector.settings.padding).prod(axis=1).sum()
    )


def race(
    runners: Sequence[Callable[[np.ndarray], object]], images: Sequence[np.ndarray], repeats: int
) -> list[float]:
    """Seconds per image for each runner: the mean over images of the median of the repeats.

    The runners take turns, so that a drifting machine slows all alike.
    """
    times: list[list[list[float]]] = [[[] for _ in images] for _ in runners]
    for runner in runners:
        runner(images[0])
    for _ in range(repeats):
        for own, runner in zip(times, runners, strict=True):
            for samples, image in zip(own, images, strict=True):
                start = time.perf_counter()
                runner(image)
                samples.append(time.perf_counter() - start)
    return [statistics.mean(map(statistics.median, own)) for own in times]


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def rgb_of(scene: Scene) -> np.ndarray:
    return np.asarray(Image.fromarray(as_bytes(scene.image)).convert("RGB"))


def scenes_of(name: str) -> list[Scene]:
    return read_labels(data_folder() / name).scenes
