"""Opening video files with PyAV, and taking out their packets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from hogscan._core import Error

#: JPEG pictures one after another, which only the name tells from a photo.
MJPEG_SUFFIXES = frozenset({".mjpeg", ".mjpg"})
VIDEO_SUFFIXES = MJPEG_SUFFIXES | frozenset(
    {".264", ".265", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv",
     ".h263", ".h264", ".h265", ".hevc", ".ivf", ".m1v", ".m2t", ".m2ts", ".m2v", ".m4v", ".mj2",
     ".mkv", ".mov", ".mp4", ".mpe", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".obu", ".ogm",
     ".ogv", ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv", ".wtv", ".y4m"}
)  # fmt: skip
DEFAULT_RATE = Fraction(25)

# No playlists, which name other files and hosts, and no text, which FFmpeg would render.
VIDEO_FORMATS = (
    "asf,avi,dhav,dv,flv,h263,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,obu,"
    "ogg,rm,wtv,yuv4mpegpipe"
)
MJPEG_FORMATS = ",jpeg_pipe,mjpeg,mpjpeg"
# Photos in MP4's container, of which FFmpeg would give one tile.
_STILL_BRANDS = ("avif", "heic", "heix", "mif1")
_UNKNOWN = "not an image or video in a known format"
_SLACK_SECONDS = 0.5


@contextmanager
def naming(path: Path | str, failure: str) -> Iterator[None]:
    """FFmpeg's errors, and the lack of PyAV, become an Error that names the file."""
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


def open_input(address: str, **settings: Any) -> Any:
    """Its tags may be in any encoding. PyAV before 19 needs an option for that; 19 refuses it."""
    import av

    if int(av.__version__.partition(".")[0]) < 19:
        settings["metadata_errors"] = "ignore"
    return av.open(address, **settings)


@contextmanager
def opened_stream(path: Path) -> Iterator[Any]:
    formats = VIDEO_FORMATS + MJPEG_FORMATS * (path.suffix.lower() in MJPEG_SUFFIXES)
    with naming(path, _UNKNOWN):
        container = open_input(
            f"file:{path.absolute()}",
            container_options={"protocol_whitelist": "file", "format_whitelist": formats},
        )
    with container, naming(path, "the video is damaged"):
        yield video_of(container, path)


def video_of(container: Any, name: Path | str) -> Any:
    stream = container.streams.best("video")
    is_still = container.metadata.get("major_brand") in _STILL_BRANDS
    if stream is None or stream.codec_context is None or is_still:
        raise Error(f"{name}: {_UNKNOWN}")
    return stream


def format_of(stream: Any) -> str:
    return str(stream.container.format.name.split(",")[0])


def rate_of(stream: Any) -> Fraction:
    return Fraction(stream.guessed_rate or DEFAULT_RATE)


def holds_frame(packet: Any) -> bool:
    return bool(packet.size and not packet.is_discard)


def stated_seconds(stream: Any) -> float:
    """0 where the format gives only an estimate, or a length that may be the sound's."""
    container, kind = stream.container, format_of(stream)
    if kind in ("avi", "mov"):
        return float((stream.frames if kind == "avi" else stream.duration or 0) * stream.time_base)
    if kind != "matroska":
        return 0
    if len(container.streams) == 1:
        return float((container.duration or 0) / 1e6)
    tag = re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", ""))
    return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) if tag else 0


def packets(stream: Any) -> Iterator[Any]:
    """FFmpeg ends a truncated file as it does a whole one, so this raises EOFError after it."""
    end, count, is_broken = 0, 0, False
    for packet in stream.container.demux(stream):
        is_broken |= packet.is_corrupt
        count += packet.size > 0
        if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, stamp + (packet.duration or 0))
        yield packet
    slack = max(_SLACK_SECONDS, 2 / (stream.average_rate or DEFAULT_RATE))
    ends_early = 0 < end * stream.time_base < stated_seconds(stream) - slack
    if is_broken or (ends_early and not 0 < stream.frames <= count):
        raise EOFError
