"""The frames of videos and of TIFF stacks."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hogscan._core import MAX_PIXELS, Error
from hogscan.io.containers import (
    MJPEG_SUFFIXES,
    holds_frame,
    opened_stream,
    packets,
    stated_seconds,
)
from hogscan.io.picture_files import is_picture
from hogscan.io.pixels import Pixels
from hogscan.io.stacks import count_pages, is_stack, page_sizes, read_pages
from hogscan.io.timeline import Moment as Moment
from hogscan.io.timeline import Timeline

_MOST_DECODER_THREADS = 16


class _NeedsOneThreadError(Exception):
    """A decoder on several threads reports damage late, and loses good frames with it."""


def is_video(path: Path) -> bool:
    """By content. Whatever is wrong with the file is reported when it is read."""
    if not os.path.isfile(path):  # noqa: PTH113 (takes any text, however long)
        return False
    return path.suffix.lower() in MJPEG_SUFFIXES or is_stack(path) or not is_picture(path)


def count_frames(path: Path) -> int | None:
    """Without decoding. None if the file is cut short."""
    if is_stack(path):
        return count_pages(path)
    with opened_stream(path) as stream:
        try:
            return sum(map(holds_frame, packets(stream)))
        except EOFError:
            return None


def stated_frames(path: Path) -> int:
    """What the header says, or 0."""
    if is_stack(path):
        return len(page_sizes(path))
    with opened_stream(path) as stream:
        return int(stream.frames or stated_seconds(stream) * (stream.average_rate or 0))


def _display_matrix(frame: Any) -> Pixels:
    """A stored x, y is shown at (x, y) @ matrix."""
    data = frame.side_data.get("DISPLAYMATRIX")
    return np.eye(2) if data is None else np.frombuffer(bytes(data), np.int32).reshape(3, 3)[:2, :2]


def _upright(pixels: Pixels, matrix: Pixels) -> Pixels:
    if abs(matrix[0, 0]) < abs(matrix[0, 1]):
        pixels, matrix = pixels.swapaxes(0, 1), matrix[::-1]
    return pixels[:: -1 if matrix[1, 1] < 0 else 1, :: -1 if matrix[0, 0] < 0 else 1]


def _check_size(path: Path | str, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Error(f"{path}: the video is {width}x{height}; the limit is {MAX_PIXELS:,.0f} pixels")


class Display:
    """Makes a frame what a player shows: RGB, with square pixels, and upright."""

    def __init__(self, path: Path | str, stream: Any, first_frame: Any) -> None:
        from av.video.reformatter import VideoReformatter

        self._path = path
        self._converter = VideoReformatter()
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        self._matrix = _display_matrix(first_frame)

    def pixels(self, frame: Any) -> Pixels:
        width = max(1, round(frame.width * self._pixel_aspect))
        _check_size(self._path, width, frame.height)
        is_deep = frame.format.components[0].bits > 8
        shown = self._converter.reformat(frame, width, format="rgb48le" if is_deep else "rgb24")
        return _upright(shown.to_ndarray(), self._matrix)


def prepare_decoder(stream: Any, name: Path | str, threads: int) -> None:
    decoder = stream.codec_context
    _check_size(name, decoder.width, decoder.height)
    decoder.options = {"max_pixels": str(int(MAX_PIXELS))}
    decoder.thread_type, decoder.thread_count = "AUTO", min(threads, _MOST_DECODER_THREADS)


def _decoded(stream: Any, timeline: Timeline, threads: int) -> Iterator[Any]:
    import av

    for packet in packets(stream):
        timeline.expect(packet)
        try:
            frames = packet.decode()
        except av.FFmpegError:
            if threads > 1:
                raise _NeedsOneThreadError from None
            timeline.note_damage()
        else:
            yield from frames


def frames_in(
    stream: Any, name: Path | str, every: int, first: int = 0, threads: int = 1
) -> Iterator[tuple[Moment, Pixels]]:
    """Of an opened video that has an end."""
    prepare_decoder(stream, name, threads)
    timeline, display = Timeline(stream), None
    try:
        for frame in _decoded(stream, timeline, threads):
            display = display or Display(name, stream, frame)
            moment = timeline.place(frame)
            if moment and moment.frame >= first and moment.frame % every == 0:
                yield moment, display.pixels(frame)
    except EOFError:
        raise Error(f"{name}: the video is damaged or cut short") from None
    if timeline.is_damaged:
        raise Error(f"{name}: the video is damaged; not all of its frames could be decoded")
    if display is None:
        raise Error(f"{name}: the video has no frames")


def read_frames(
    path: Path, every: int = 1, first: int = 0, threads: int = 1
) -> Iterator[tuple[Moment, Pixels]]:
    """Upright frames from number `first` on whose numbers are multiples of `every`.

    Damage raises an Error after the last frame that can be read.
    """
    if is_stack(path):
        yield from ((Moment(number, None), page) for number, page in read_pages(path, every, first))
        return
    with suppress(_NeedsOneThreadError), opened_stream(path) as stream:
        for moment, pixels in frames_in(stream, path, every, first, threads):
            first = moment.frame + 1
            yield moment, pixels
        return
    with opened_stream(path) as stream:
        yield from frames_in(stream, path, every, first)
