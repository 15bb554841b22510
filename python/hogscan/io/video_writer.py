"""Writing frames as a video."""

from contextlib import ExitStack
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from hogscan._core import Error
from hogscan.io.containers import DEFAULT_RATE, naming, opened_stream, rate_of
from hogscan.io.outputs import Outputs
from hogscan.io.pixels import Pixels
from hogscan.io.sound import Sound
from hogscan.io.stacks import is_stack, page_sizes
from hogscan.io.timeline import Moment

_CLOCK = 90_000
# Six hours. MP4 cannot show a frame for much longer.
_LONGEST_STEP = 6 * 3600 * _CLOCK
_PAGES_PER_SECOND = Fraction(5)
_FAILURE = "cannot write the video"
# FFmpeg's numbers for colour matrices, and for the range of video levels.
_BT709, _UNSTATED, _BT601, _BT2020 = 1, 2, 6, 9
_VIDEO_RANGE = 1


def check_encoder(path: Path) -> None:
    if find_spec("av") is None:
        raise Error(f"{path}: writing video needs PyAV: pip install 'hogscan[video]'")


class VideoWriter(ExitStack):
    """H.264 in MP4, at the frames' own times. The file appears when the context ends well.

    The rate and the colours are those of `original`, if the frames come from a file. A `faithful`
    copy also has its sound, and a higher quality.
    """

    def __init__(
        self,
        path: Path,
        outputs: Outputs,
        original: Path | None,
        every: int = 1,
        *,
        faithful: bool = False,
    ) -> None:
        super().__init__()
        self._path, self._outputs, self._original = path, outputs, original
        self._every, self._is_faithful = every, faithful
        self._stream: Any = None
        self._sound: Sound | None = None
        self._rate, self._matrix = DEFAULT_RATE, _BT601
        #: A stack's pages lie at the top left of a frame that holds the largest.
        self._least_width = self._least_height = 0
        self._stamp, self._skipped = -1, 0

    def _read_original(self) -> Any:
        """Its video stream, if it has one."""
        if self._original is None:
            return None
        if is_stack(self._original):
            self._rate, sizes = _PAGES_PER_SECOND, page_sizes(self._original)[:: self._every]
            self._least_width, self._least_height = np.max(sizes, 0).tolist()
            return None
        video = self.enter_context(opened_stream(self._original))
        self._rate = rate_of(video)
        if video.codec_context.colorspace in (_BT709, _UNSTATED, _BT2020):
            self._matrix = video.codec_context.colorspace
        return video

    def _open(self, first: Pixels) -> None:
        check_encoder(self._path)
        import av

        video = self._read_original()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        file = self.enter_context(self._outputs.replacing(self._path))
        self.enter_context(naming(self._path, _FAILURE))
        container = self.enter_context(av.open(file, "w", format="mp4"))
        # With B-frames, an MP4 of uneven frame times states a wrong length.
        options = {"preset": "veryfast", "bf": "0", "crf": "18" if self._is_faithful else "23"}
        # Only a hint, as frames have their own times. FFmpeg's fractions have 32 bits.
        rate = max(self._rate / self._every, Fraction(1, 1000)).limit_denominator(65_535)
        self._stream = container.add_stream("h264", rate, options)
        codec = self._stream.codec_context
        codec.height, codec.width = self._padded(first).shape[:2]
        codec.pix_fmt = "yuv420p10le" if first.itemsize > 1 else "yuv420p"
        codec.time_base = Fraction(1, _CLOCK)
        codec.colorspace, codec.color_range = self._matrix, _VIDEO_RANGE
        if video is not None:
            codec.color_primaries = video.codec_context.color_primaries
            codec.color_trc = video.codec_context.color_trc
            self._sound = Sound(video, container) if self._is_faithful else None
        self.push(self._finish)

    def _finish(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._stream.container.mux(self._stream.encode())
            if self._sound:
                self._sound.finish()

    def _padded(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        below, beside = max(self._least_height - height, 0), max(self._least_width - width, 0)
        if below or beside:
            pixels = np.pad(pixels, ((0, below), (0, beside), (0, 0)))
        # The codec needs even sides.
        return np.pad(pixels, ((0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)), "edge")

    def add(self, pixels: Pixels, moment: Moment) -> None:
        """RGB, in 8 or 16 bits."""
        if self._stream is None:
            self._open(pixels)
        import av

        stream, codec = self._stream, self._stream.codec_context
        layout = "rgb48le" if pixels.itemsize > 1 else "rgb24"
        frame = av.VideoFrame.from_ndarray(self._padded(pixels), layout).reformat(
            codec.width, codec.height, codec.pix_fmt,
            dst_colorspace=self._matrix, dst_color_range=_VIDEO_RANGE,
        )  # fmt: skip
        seconds = moment.frame / self._rate if moment.seconds is None else moment.seconds
        stamp = round(seconds * _CLOCK)
        self._skipped = max(self._skipped, stamp - self._stamp - _LONGEST_STEP)
        frame.pts = self._stamp = max(self._stamp + 1, stamp - self._skipped)
        frame.time_base = Fraction(1, _CLOCK)
        stream.container.mux(stream.encode(frame))
        if self._sound:
            self._sound.write_until(float(seconds))
