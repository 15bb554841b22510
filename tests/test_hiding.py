"""`hogscan.blur` and `detect --blur`."""

import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image, ImageCms

import hogscan
from clips import FACE, RATE, frame_with, jpeg, write_clip
from hogscan.cli import main
from hogscan.hiding.styles import STYLES, Hider
from hogscan.hiding.video import VideoHider
from hogscan.io.timeline import Moment
from support import POSIX

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found_in(*boxes):
    return hogscan.Detections(np.reshape(boxes, (-1, 4)).astype(np.float32), np.ones(len(boxes)))


def blur(*words):
    return CliRunner().invoke(main, ["detect", "face", *map(str, words), "--blur", "out"])


def detail(pixels, box):
    x0, y0, x1, y1 = np.round(box).astype(int)
    return abs(np.diff(pixels[y0:y1, x0:x1].astype(float), axis=0)).mean()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("side", [16, 400])
@pytest.mark.parametrize("shape", [(), (1,), (3,), (4,)])
def test_little_is_left_of_a_box_of_any_size(style, side, shape):
    image = np.random.default_rng(0).integers(
        65536, size=(2 * side, 2 * side, *shape), dtype=np.uint16
    )
    before = image.copy()
    hidden = hogscan.blur(image, found_in((0, 0, side, side)), style=style)
    assert (hidden.shape, hidden.dtype) == (image.shape, image.dtype)
    np.testing.assert_array_equal(image, before)
    reach = side * 5 // 4
    for plane in np.atleast_3d(hidden)[:reach, :reach].T:
        assert np.linalg.matrix_rank(plane.astype(float), tol=reach) <= 4
    hidden[:reach, :reach] = image[:reach, :reach]
    np.testing.assert_array_equal(hidden, image)


@pytest.mark.parametrize("style", STYLES)
def test_without_boxes_it_finds_the_faces_also_small_ones(colour, style):
    small = Image.fromarray(colour).reduce(6)
    face = hogscan.load("face")
    assert len(face.detect(small, min_size=14)) == 1
    assert len(face.detect(hogscan.blur(small, style=style), min_size=14)) == 0


def test_odd_boxes_and_options(colour):
    outside = found_in((-50, -50, -20, -20), (600, 0, 700, 90), (5, 5, 5, 5))
    np.testing.assert_array_equal(hogscan.blur(colour, outside), colour)
    for found, options in [
        (found_in((0, 0, np.nan, 9)), {}),
        (outside, {"style": "swirl"}),
        (outside, {"margin": -1}),
    ]:
        with pytest.raises(hogscan.Error):
            hogscan.blur(colour, found, **options)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "mpo.jpg"])
def test_a_picture_keeps_its_profile_and_nothing_else(colour, name):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    if name != "a.tif":
        exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "private"}
    stored = Image.fromarray(colour).rotate(90)
    second = {"format": "MPO", "save_all": True, "append_images": [stored]} if "mpo" in name else {}
    stored.save(
        name, exif=exif, icc_profile=PROFILE, comment=b"private" + jpeg(colour[::8, ::8]), **second
    )
    assert blur(name).exit_code == 0
    (path,) = Path("out").glob(f"{name}*")
    data = path.read_bytes()
    assert b"private" not in data and data.count(b"\xff\xd8\xff") <= 1
    with Image.open(path) as picture:
        assert picture.info["icc_profile"] == PROFILE
        assert getattr(picture, "n_frames", 1) == 1
        face = (180, 70, 270, 170)
        assert detail(np.asarray(picture), face) < 0.2 * detail(colour, face)
        assert np.median(abs(np.asarray(picture) - hogscan.read_image(name).astype(int))) < 3


def test_transparency_stays(colour):
    alpha = np.full((512, 512), 255, np.uint8)
    alpha[500:] = 0
    Image.fromarray(np.dstack([colour, alpha])).save("a.png")
    assert blur("a.png").exit_code == 0
    np.testing.assert_array_equal(hogscan.read_image("out/a.png")[::500, 0, 3], [255, 0])


def test_a_file_that_fails_leaves_no_copy(colour):
    Path("cut.jpg").write_bytes(jpeg(colour)[:20_000])
    assert blur("cut.jpg").exit_code == 1
    assert list(Path("out").iterdir()) == []


@pytest.mark.parametrize("words", [["--every", 2], ["--draw", "out"], ["--crops", "out/faces"]])
def test_options_that_would_show_faces_are_refused(colour, words):
    Image.fromarray(colour).save("a.png")
    assert blur("a.png", *words).exit_code == 2


def test_gaps_are_filled_and_a_track_is_hidden_a_little_beyond_its_ends():
    hider, hidden = VideoHider(Hider("fill", 0)), []
    boxes = [np.array([10 + 3 * t, 10, 50 + 3 * t, 50]) for t in range(80)]
    for t, box in enumerate(boxes):
        found = found_in(box) if 10 <= t < 25 or 55 <= t < 60 else found_in()
        hidden += hider.add(np.ones((60, 300, 3), np.uint8), Moment(t, t / RATE), found)
    hidden += hider.rest()
    assert [moment.frame for _, moment in hidden] == list(range(80))
    shown = [
        pixels[10:50, box[0] : box[2]].mean()
        for (pixels, _), box in zip(hidden, boxes, strict=True)
    ]
    assert max(shown[25:55]) == 0
    assert max(shown[7:63]) < 0.1
    assert shown[:7] + shown[63:] == [1] * 24


def beep_time(path):
    with av.open(path) as container:
        for frame in container.decode(audio=0):
            if len(loud := np.flatnonzero(abs(frame.to_ndarray()[0]) > 0.2)):
                return frame.time + loud[0] / frame.sample_rate


@pytest.mark.parametrize(
    ("name", "sound", "start"),
    [
        ("a.mp4", "aac", 0),
        ("a.mov", "pcm_s16le", 10),
        ("a.ts", "aac", 10),
        ("a.mkv", "libopus", 10),
        ("a.avi", "pcm_u8", 0),
    ],
)
def test_a_video_keeps_its_sound_and_timing(name, sound, start):
    pictures = [frame_with([(2 * t, 20)], (200, 120)) for t in range(40)]
    assert blur(write_clip(name, pictures, sound=sound, start=start)).exit_code == 0
    (path,) = Path("out").glob("*.mp4")
    assert beep_time(path) == pytest.approx(1, abs=0.03)
    assert b"48.858" not in path.read_bytes() and b"loci" not in path.read_bytes()
    for t, (frame, picture) in enumerate(zip(hogscan.frames(path), pictures, strict=True)):
        face = FACE + (2 * t, 20) * 2
        assert frame.time == pytest.approx(t / RATE)
        assert detail(frame.image, face) < 0.3 * detail(picture, face)


@pytest.mark.parametrize(
    ("layout", "colours"),
    [
        ("yuv420p", {}),
        ("yuv420p", {"colorspace": 1, "color_primaries": 1, "color_trc": 1}),
        ("yuv420p10le", {"colorspace": 9, "color_primaries": 9, "color_trc": 18}),
        ("yuvj420p", {"colorspace": 5}),
    ],
)
def test_a_video_keeps_its_colours(layout, colours):
    pictures = [np.full((48, 64, 3), (200, 90, 60), np.uint8)] * 3
    assert blur(write_clip("a.mp4", pictures, layout=layout, **colours)).exit_code == 0
    before, after = (next(hogscan.frames(path)).image for path in ("a.mp4", "out/a.mp4"))
    assert after.dtype == before.dtype
    assert abs(after - before.astype(int)).max() <= np.iinfo(before.dtype).max / 50
    with av.open("out/a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.color_primaries, codec.color_trc) == (
            colours.get("color_primaries", 2),
            colours.get("color_trc", 2),
        )


def test_damaged_sound_does_not_cost_the_copy():
    path = write_clip(Path("a.ts"), [frame_with([], (64, 48))] * 40, sound="aac")
    with av.open(path) as container:
        beep = max(map(bytes, container.demux(audio=0)), key=len)
    # Seven bytes are the packet's header, and the rate's number 15 means nothing.
    header, data = beep[:7], path.read_bytes()
    assert data.count(header) == 1
    path.write_bytes(data.replace(header, header[:2] + b"\x7c" + header[3:]))
    assert blur(path).exit_code == 0
    assert len(list(hogscan.frames("out/a.ts.mp4"))) == 40
    assert beep_time("out/a.ts.mp4") == pytest.approx(1, abs=0.1)


def test_joined_recordings_keep_their_length_and_sound():
    pictures = [frame_with([], (64, 48))] * 40
    Path("both.ts").write_bytes(2 * Path(write_clip("a.ts", pictures, sound="mp2")).read_bytes())
    blur("both.ts")
    assert [one.time for one in hogscan.frames("out/both.ts.mp4")] == pytest.approx(
        np.arange(80) / RATE
    )
    with av.open("out/both.ts.mp4") as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) / 48_000 == pytest.approx(
            3.2, abs=0.1
        )


def test_resuming_refuses_a_run_that_hid_less(colour):
    Image.fromarray(colour).save("a.png")
    assert blur("a.png", "-o", "found.jsonl", "--resume", "--margin", 0).exit_code == 0
    assert "other options" in blur("a.png", "-o", "found.jsonl", "--resume").output


@POSIX
def test_a_terminated_run_leaves_no_draft():
    write_clip("a.mp4", [frame_with([(40, 40)])] * 600)
    command = [sys.executable, "-m", "hogscan", "detect", "face", "a.mp4", "--blur", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        for _ in range(40):
            run.stdout.readline()
        assert list(Path("out").glob("*.part"))
        run.terminate()
        run.communicate(timeout=60)
    assert (run.returncode, list(Path("out").iterdir())) == (143, [])


def test_frames_past_the_limit_get_no_copy(monkeypatch):
    monkeypatch.setattr("hogscan.hiding.video._MOST_PIXELS", 100)
    result = blur(write_clip("a.mp4", [frame_with([])] * 2))
    assert "at most 100 pixels" in result.output and not Path("out/a.mp4").exists()
