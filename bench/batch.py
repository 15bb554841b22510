"""Time and memory of `hogscan detect` on a large folder and a long video.

python bench/batch.py [--photos 3000] [--frames 1000] [--model person]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import psutil
from PIL import Image

import hogscan
from common import machine, photos, print_header, print_row
from hogscan.io.video import read_frames
from hogscan.parallel import ordered_map, thread_pool

PHOTO_SIZE, LARGE_SIZE = (640, 480), (4000, 3000)
VIDEO_SIZE = (1280, 720)
DISTINCT, STREETS = 20, "inria/test_scenes.json"


def make_folder(folder: Path, count: int, size: tuple[int, int]) -> list[Path]:
    """Hard links to a few JPEG files, so that the disk is not what is timed."""
    folder.mkdir()
    # A large photo shows about as many people as a small one, which a mosaic would not.
    samples = photos(PHOTO_SIZE, DISTINCT, STREETS)
    paths = [folder / f"{index:06}.jpg" for index in range(count)]
    for path, photo in zip(paths, samples, strict=False):
        Image.fromarray(photo).resize(size).save(path, quality=90)
    for index, path in enumerate(paths[DISTINCT:]):
        path.hardlink_to(paths[index % DISTINCT])
    return paths


def make_video(path: Path, count: int) -> None:
    """Pans across street photos, in H.264."""
    scenes = [
        np.array(Image.fromarray(one).resize(VIDEO_SIZE))
        for one in photos(PHOTO_SIZE, DISTINCT, STREETS)
    ]
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", 25, {"preset": "superfast"})
        stream.codec_context.width, stream.codec_context.height = VIDEO_SIZE
        for index in range(count):
            pixels = np.roll(scenes[index * DISTINCT // count], 2 * index, axis=1)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


def seconds(work: Callable[[int], object], threads: int) -> float:
    start = time.perf_counter()
    work(threads)
    return time.perf_counter() - start


def in_pool(work: Callable[..., object], items: list, threads: int) -> None:
    with thread_pool(threads) as pool:
        deque(ordered_map(pool, work, items, 4 * threads), 0)


def command(model: str, source: Path, count: int) -> tuple[float, float, float]:
    """Seconds with start-up, and resident MB after 10% and 90% of the results."""
    start, memory = time.perf_counter(), []
    arguments = [sys.executable, "-m", "hogscan", "detect", model, str(source)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as run:
        for number, line in enumerate(run.stdout, 1):
            if number in (count // 10, count * 9 // 10):
                memory.append(psutil.Process(run.pid).memory_info().rss / 1e6)
                assert "detections" in json.loads(line)
    assert run.returncode == 0 and number == count
    return time.perf_counter() - start, *memory


def measure(
    title: str, model: str, source: Path, count: int, decode: Callable[[int], object], samples: list
) -> None:
    detect = partial(hogscan.load(model).detect, threads=1)
    scan = partial(in_pool, detect, list(islice(cycle(samples), count)))
    whole, early, late = command(model, source, count)
    decoding, detecting = (seconds(work, hogscan.default_threads()) for work in (decode, scan))
    rates = (f"{count / part:.0f}" for part in (whole, decoding, detecting))
    print_row(title, *rates, f"{early:.0f} and {late:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=3000)
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--model", default="person")
    args = parser.parse_args()
    print(f"{machine()}; {args.model}. The command uses all cores and includes its start-up.")
    print_header(
        "Input", "The command, a second", "Decoding whole, alone", "Detection alone",
        "MB at 10% and 90%",
    )  # fmt: skip
    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, "video.mp4")
        for size, count in ((PHOTO_SIZE, args.photos), (LARGE_SIZE, args.photos // 15)):
            paths = make_folder(folder := Path(scratch, str(size[0])), count, size)
            measure(
                "{} JPEG photos, {}x{}".format(count, *size), args.model, folder, count,
                partial(in_pool, hogscan.read_image, paths),
                [hogscan.read_image(path) for path in paths[:DISTINCT]],
            )  # fmt: skip
        make_video(video, args.frames)
        measure(
            "{} H.264 frames, {}x{}".format(args.frames, *VIDEO_SIZE), args.model, video,
            args.frames, lambda threads: deque(read_frames(video, threads=threads), 0),
            [pixels for _, pixels in read_frames(video, max(args.frames // DISTINCT, 1))],
        )  # fmt: skip


if __name__ == "__main__":
    main()
