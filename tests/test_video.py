"""The pixels, numbers and times of a video's frames."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import hogscan
from hogscan.io.outputs import Outputs
from hogscan.io.video import Moment, count_frames, read_frames
from hogscan.io.video_writer import VideoWriter

RATE, FRAMES = 25, 60
B_FRAMES = {
    "h264": {"x264-params": "bframes=2:b-adapt=0:keyint=10:scenecut=0"},
    "hevc": {"x265-params": "bframes=3:b-adapt=0:keyint=10:scenecut=0:log-level=none"},
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbered(number):
    """Noise under a band whose brightness is the frame's number."""
    pixels = np.random.default_rng(number).integers(256, size=(64, 96, 3), dtype=np.uint8)
    pixels[:32] = 4 * number
    return pixels


def number_in(pixels):
    return round(pixels[:16].mean() / 4)


def film(name, codec, pictures=None, layout="yuv420p", aspect=1, turns=0, stamps=None):
    pictures = pictures or [numbered(number) for number in range(FRAMES)]
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, RATE, B_FRAMES.get(codec, {"g": "10", "qmax": "2"}))
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape[:2]
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else layout
        encoder.sample_aspect_ratio = Fraction(aspect)
        stream.set_display_rotation(90 * turns)
        for stamp, pixels in zip(stamps or range(len(pictures)), pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(
                pixels, "rgb48le" if pixels.itemsize > 1 else "rgb24"
            )
            frame.pts = stamp
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(name)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "kind",
    ["h264.avi", "mpeg4.avi", "h264.asf", "h264.h264", "hevc.hevc", "h264.mp4", "hevc.mkv",
     "h264.ts", "mpeg2video.mpg", "mpeg2video.m2v", "mjpeg.mjpeg"],
)  # fmt: skip
def test_frames_come_at_their_own_times(kind, threads):
    path = film(kind, kind.split(".")[0])
    moments, pictures = zip(*read_frames(path, threads=threads), strict=True)
    assert list(map(number_in, pictures)) == list(range(FRAMES))
    assert moments == tuple(Moment(number, number / RATE) for number in range(FRAMES))
    assert count_frames(path) == FRAMES


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_pause_loses_no_frame(name):
    stamps = [*range(30), *range(50, 80)]
    moments = [moment for moment, _ in read_frames(film(name, "h264", stamps=stamps))]
    assert moments == [Moment(number, stamp / RATE) for number, stamp in enumerate(stamps)]


def test_tags_may_be_in_any_encoding():
    path = film("a.mkv", "h264")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert [number_in(pixels) for _, pixels in read_frames(path)] == list(range(FRAMES))


def damage(path, index):
    with av.open(path) as container:
        packet = list(container.demux())[index]
        start, size = packet.pos, packet.size
        if path.suffix != ".ts":
            start = path.read_bytes().index(bytes(packet), start)
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(size))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("index", [14, 15, 20, FRAMES - 2])
@pytest.mark.parametrize(
    "kind", ["h264.mp4", "hevc.mp4", "h264.mkv", "h264.avi", "mpeg4.avi", "mjpeg.avi"]
)
def test_frames_after_a_damaged_packet_keep_their_numbers_and_times(kind, index, threads):
    path = film(kind, kind.split(".")[0])
    damage(path, index)
    seen = {}
    with pytest.raises(hogscan.Error, match=f"{kind}.*damaged"):
        for moment, pixels in read_frames(path, threads=threads):
            assert moment.frame > max(seen, default=-1)
            assert moment.seconds == moment.frame / RATE
            seen[moment.frame] = number_in(pixels)
    assert FRAMES - 14 <= len(seen) < FRAMES
    # The picture is whole again at the next key frame.
    spoiled = range(index - 3, index + 10 - index % 10)
    assert all(seen[number] == number for number in range(FRAMES) if number not in spoiled)


def test_a_lost_first_frame_keeps_its_number():
    path = film("a.mp4", "h264")
    damage(path, 0)
    moment, pixels = next(read_frames(path, first=10))
    assert (moment, number_in(pixels)) == (Moment(10, 10 / RATE), 10)


@pytest.mark.parametrize("index", [15, 20])
def test_frames_after_a_gap_in_a_broadcast_keep_their_numbers(index):
    path = film("a.ts", "h264")
    damage(path, index)
    seen = {}
    with pytest.raises(hogscan.Error, match="damaged"):
        for moment, pixels in read_frames(path):
            seen[moment.frame] = number_in(pixels)
    assert [seen[number] for number in range(30, FRAMES)] == list(range(30, FRAMES))


@pytest.mark.parametrize("layout", ["gbrp16le", "gray16le", "yuv444p12le", "yuv420p10le"])
def test_dim_frames_keep_their_bits(grey, layout):
    dim = np.dstack([grey[:128, 200:328].astype(np.uint16) * 16] * 3)
    ((_, pixels),) = read_frames(film("a.mkv", "ffv1", [dim], layout))
    assert pixels.dtype == np.uint16
    # 8 bits would leave 16 levels.
    assert len(np.unique(pixels[..., 1])) > 40
    assert abs(pixels - dim.astype(int)).mean() < 40


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("name", "aspect"), [("a.mp4", "2"), ("a.mov", "2/3")])
def test_pixels_are_made_square(colour, name, aspect, turns):
    shown = colour[:192, 100:340]
    stored = Image.fromarray(np.rot90(shown, -turns))
    stored = stored.resize((int(stored.width / Fraction(aspect)), stored.height))
    path = film(name, "h264", [np.asarray(stored)], aspect=aspect, turns=turns)
    ((_, pixels),) = read_frames(path)
    assert pixels.shape == shown.shape
    assert abs(pixels - shown.astype(int)).mean() < 8


def test_a_drawn_stack_holds_pages_of_any_size():
    pages = [Image.new("RGB", size, "white") for size in [(40, 30), (63, 20), (20, 48)]]
    pages[0].save("a.tif", save_all=True, append_images=pages[1:])
    with VideoWriter(Path("a.mp4"), Outputs(False), Path("a.tif")) as video:
        for moment, pixels in read_frames(Path("a.tif")):
            video.add(pixels, moment)
    with av.open("a.mp4") as container:
        frames = list(container.decode())
    assert [(f.time, f.width, f.height) for f in frames] == [(t, 64, 48) for t in (0, 0.2, 0.4)]
    is_white = frames[2].to_ndarray(format="gray") > 128
    assert is_white[:, :20].all() and not is_white[:, 20:].any()
