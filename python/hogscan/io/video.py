"""Reading and writing video through PyAV."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from hogscan._core import MAX_PIXELS, Error
from hogscan.io.images import Pixels

if TYPE_CHECKING:
    from av.container import InputContainer

# No playlists, which name other files and hosts, and no text, which FFmpeg would render.
_LOCAL_VIDEO_ONLY = {
    "protocol_whitelist": "file",
    "format_whitelist": "asf,avi,flv,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,"
    "mxf,nut,ogg,yuv4mpegpipe",
}
# Photos in MP4's container, of which FFmpeg would give one tile.
_STILL_BRANDS = ("avif", "heic", "heix", "mif1")
_UNKNOWN = "not an image or video in a known format"
_DEFAULT_RATE = Fraction(25)
_CLOCK = 90_000
_SLACK_SECONDS = 0.5


@dataclass(frozen=True)
class Moment:
    """A frame's place in its video, from 0."""

    frame: int
    #: None for a page of a stack.
    seconds: float | None


@contextmanager
def _naming(path: Path, failure: str) -> Iterator[None]:
    try:
        import av
    except ImportError:
        raise Error(
            f"{path}: not an image, and video needs PyAV: pip install 'hogscan[video]'"
        ) from None
    try:
        yield
    except av.FFmpegError as error:
        raise Error(f"{path}: {failure} ({error.strerror})") from None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, Any]]:
    with _naming(path, _UNKNOWN):
        import av

        container = av.open(
            f"file:{path.absolute()}", container_options=_LOCAL_VIDEO_ONLY, metadata_errors="ignore"
        )
    with container, _naming(path, "the video is damaged"):
        stream = container.streams.best("video")
        is_still = container.metadata.get("major_brand") in _STILL_BRANDS
        if stream is None or stream.codec_context is None or is_still:
            raise Error(f"{path}: {_UNKNOWN}")
        yield container, stream


def count_frames(path: Path) -> int | None:
    """Without decoding. None if the video is cut short."""
    with _opened(path) as (container, stream):
        try:
            return sum(one.size > 0 and not one.is_discard for one in _packets(container, stream))
        except EOFError:
            return None


def stated_frames(path: Path) -> int:
    """What the header says, or 0."""
    with _opened(path) as (_, stream):
        return int(stream.frames or _stated_seconds(stream) * (stream.average_rate or 0))


def _stated_seconds(stream: Any) -> float:
    """0 where the format gives only an estimate, or a length that may be the sound's."""
    container = stream.container
    kind = container.format.name.split(",")[0]
    if kind in ("avi", "mov"):
        return float((stream.frames if kind == "avi" else stream.duration or 0) * stream.time_base)
    if kind != "matroska":
        return 0
    if len(container.streams) == 1:
        return float((container.duration or 0) / 1e6)
    tag = re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", ""))
    return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) if tag else 0


def _packets(container: InputContainer, stream: Any) -> Iterator[Any]:
    """FFmpeg ends a truncated file as it does a whole one, so this raises EOFError after it."""
    end, count, is_broken = 0, 0, False
    for packet in container.demux(stream):
        is_broken |= packet.is_corrupt
        count += packet.size > 0
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, stamp + (packet.duration or 0))
        yield packet
    slack = max(_SLACK_SECONDS, 2 / (stream.average_rate or _DEFAULT_RATE))
    ends_early = 0 < end * stream.time_base < _stated_seconds(stream) - slack
    if is_broken or (ends_early and not 0 < stream.frames <= count):
        raise EOFError


def _display_matrix(frame: Any) -> Pixels:
    """A stored x, y is shown at (x, y) @ matrix."""
    data = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if data is None else np.frombuffer(bytes(data), np.int32).reshape(3, 3)[:2, :2]


def _upright(pixels: Pixels, matrix: Pixels) -> Pixels:
    if abs(matrix[0, 0]) < abs(matrix[0, 1]):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[::-1]
    return pixels[:: -1 if matrix[1, 1] < 0 else 1, :: -1 if matrix[0, 0] < 0 else 1]


def read_frames(
    path: Path, every: int = 1, first: int = 0, threads: int = 1
) -> Iterator[tuple[Moment, Pixels]]:
    """Upright RGB frames from number `first` on whose numbers are multiples of `every`."""
    with _opened(path) as (container, stream):
        from av.video.reformatter import VideoReformatter

        stream.codec_context.options = {"max_pixels": str(int(MAX_PIXELS))}
        stream.thread_type, stream.thread_count = "AUTO", min(threads, 16)
        converter, rate = VideoReformatter(), stream.guessed_rate or _DEFAULT_RATE
        frames = (frame for packet in _packets(container, stream) for frame in packet.decode())
        number = -1
        try:
            for number, frame in enumerate(frames):
                if number == 0:
                    matrix, start = _display_matrix(frame), frame.time or 0
                if number >= first and number % every == 0:
                    seconds = number / rate if frame.time is None else frame.time - start
                    pixels = converter.reformat(frame, format="rgb24").to_ndarray()
                    yield Moment(number, float(seconds)), _upright(pixels, matrix)
        except EOFError:
            raise Error(f"{path}: the video is damaged or cut short") from None
        if number < 0:
            raise Error(f"{path}: the video has no frames")


class VideoWriter:
    """H.264 in MP4, at the frames' own times. It is complete when `closing` ends."""

    def __init__(
        self, file: BinaryIO, path: Path, source: Path, every: int, closing: ExitStack
    ) -> None:
        import av

        with _opened(source) as (_, stream):
            rate = (stream.guessed_rate or _DEFAULT_RATE) / every
        self._path = path
        closing.enter_context(_naming(path, "cannot write the video"))
        self._container = closing.enter_context(av.open(file, "w", format="mp4"))
        self._stream = self._container.add_stream("h264", rate, {"preset": "veryfast"})
        self._stream.codec_context.time_base = Fraction(1, _CLOCK)
        self._stamp = -1
        closing.callback(
            lambda: self._container.mux(self._stream.encode() if self._stamp >= 0 else [])
        )

    def add(self, pixels: Pixels, moment: Moment) -> None:
        import av

        # The codec needs even sides.
        pixels = np.pad(
            pixels, ((0, pixels.shape[0] % 2), (0, pixels.shape[1] % 2), (0, 0)), "edge"
        )
        if self._stamp < 0:
            self._stream.height, self._stream.width = pixels.shape[:2]
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts = max(self._stamp + 1, round((moment.seconds or 0) * _CLOCK))
        frame.time_base = Fraction(1, _CLOCK)
        with _naming(self._path, "cannot write the video"):
            self._container.mux(self._stream.encode(frame))
        self._stamp = frame.pts
