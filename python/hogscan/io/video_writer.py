"""Writing drawn frames as a video."""

from contextlib import ExitStack
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hogscan._core import Error
from hogscan.io.containers import naming, opened_stream, rate_of
from hogscan.io.pixels import Pixels
from hogscan.io.stacks import is_stack, page_sizes
from hogscan.io.timeline import Moment

_CLOCK = 90_000
_PAGES_PER_SECOND = Fraction(5)


class VideoWriter:
    """H.264 in MP4, at the frames' own times. It is complete when `closing` ends."""

    def __init__(
        self, file: BinaryIO, path: Path, source: Path, every: int, closing: ExitStack
    ) -> None:
        if find_spec("av") is None:
            raise Error(f"{path}: writing video needs PyAV: pip install 'hogscan[video]'")
        import av

        #: A stack's pages lie at the top left of a frame that holds the largest.
        self._least_width = self._least_height = 0
        if is_stack(source):
            rate = _PAGES_PER_SECOND
            self._least_width, self._least_height = np.max(page_sizes(source)[::every], 0).tolist()
        else:
            with opened_stream(source) as stream:
                rate = rate_of(stream)
        self._path = path
        closing.enter_context(naming(path, "cannot write the video"))
        self._container = closing.enter_context(av.open(file, "w", format="mp4"))
        self._stream = self._container.add_stream("h264", rate / every, {"preset": "veryfast"})
        self._stream.codec_context.time_base = Fraction(1, _CLOCK)
        self._stamp = -1
        closing.callback(
            lambda: self._container.mux(self._stream.encode() if self._stamp >= 0 else [])
        )

    def _padded(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        below, beside = max(self._least_height - height, 0), max(self._least_width - width, 0)
        if below or beside:
            pixels = np.pad(pixels, ((0, below), (0, beside), (0, 0)))
        # The codec needs even sides.
        return np.pad(pixels, ((0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)), "edge")

    def add(self, pixels: Pixels, moment: Moment) -> None:
        import av

        pixels = self._padded(pixels)
        if self._stamp < 0:
            self._stream.height, self._stream.width = pixels.shape[:2]
        seconds = moment.frame / _PAGES_PER_SECOND if moment.seconds is None else moment.seconds
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts = max(self._stamp + 1, round(seconds * _CLOCK))
        frame.time_base = Fraction(1, _CLOCK)
        with naming(self._path, "cannot write the video"):
            self._container.mux(self._stream.encode(frame))
        self._stamp = frame.pts
