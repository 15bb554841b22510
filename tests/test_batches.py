"""`hogscan detect` on folders and videos."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hogscan
from hogscan.cli import main


@pytest.fixture(autouse=True)
def photos(colour, tmp_path, monkeypatch):
    """in/ holds three faces and a blank picture."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
    Path("in/sub").mkdir(parents=True)
    for shift, name in enumerate(["a.jpg", "a.png", "sub/a.jpg"]):
        Image.fromarray(colour[40:200, 110 + 10 * shift : 320]).save(f"in/{name}")
    Image.new("L", (99, 99)).save("in/blank.pgm")


NAMES = list(map(os.path.normpath, ["in/a.jpg", "in/a.png", "in/blank.pgm", "in/sub/a.jpg"]))


def detect(command, status=0, model="face"):
    result = CliRunner().invoke(main, ["detect", model, *command.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def film(name, frames=12, turns=0, **options):
    """A face at 10 frames a second, stored so that `turns` anticlockwise make it upright."""
    face = hogscan.read_image("in/a.png")
    with av.open(name, "w", options=options) as container:
        stream = container.add_stream("h264", 10)
        stream.codec_context.height, stream.codec_context.width = np.rot90(face, turns).shape[:2]
        stream.set_display_rotation(90 * turns)
        for index in range(frames):
            pixels = np.rot90(np.roll(face, index % 20, 1), -turns).copy()
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())


def test_bad_files_are_reported_and_the_rest_go_on():
    Path("in/b.jpg").write_bytes(Path("in/a.jpg").read_bytes()[:900])
    Path("in/c.mp4").write_text("no video")
    Path("in/notes.txt").write_text("words\n" * 999)
    result = detect("in missing.png in/notes.txt", 1)
    rows = lines(result.stdout)
    assert [row["file"] for row in rows] == NAMES
    assert [len(row["detections"]) for row in rows] == [1, 1, 0, 1]
    for name in ("in/b.jpg", "in/c.mp4", "missing.png", "notes.txt"):
        assert result.stderr.count(os.path.normpath(name)) == 1


def test_a_bad_option_fails_once_and_writes_nothing():
    assert detect("in --stride 0 -o out.csv", 1).stderr.count("stride") == 1
    assert not Path("out.csv").exists()


def test_named_files_are_read_by_content():
    film("clip.mp4")
    Path("clip.mp4").rename("clip.jpg")
    Path("in/a.jpg").rename("photo.mp4")
    rows = lines(detect("photo.mp4 clip.jpg --every 9").stdout)
    assert [row.get("frame") for row in rows] == [None, 0, 9]


def test_drawings_do_not_collide_and_are_not_scanned_again():
    Image.new("L", (9, 9)).save("in/blank.pgm.png")
    first = detect("in --draw in/drawn").stdout
    assert detect("in --draw in/drawn").stdout == first
    drawn = {path.read_bytes() for path in Path("in/drawn").rglob("[!.]*.*")}
    assert len(drawn) == len(lines(first)) == 5


@pytest.mark.parametrize(
    "command",
    ["in --draw in", "in --draw in/sub", "in/a.png --draw in", "in -o link.csv --overwrite"],
)
def test_inputs_are_never_overwritten(command):
    os.link("in/a.png", "link.csv")
    before = [Path(name).read_bytes() for name in NAMES]
    assert "overwrite the input" in detect(command, 1).stderr
    assert [Path(name).read_bytes() for name in NAMES] == before


def test_old_results_are_neither_lost_nor_mixed():
    detect("in -o out.JSONL")
    before = Path("out.JSONL").read_text()
    assert "--overwrite" in detect("in -o out.JSONL", 1).stderr
    assert "other options" in detect("in -o out.JSONL --resume --threshold 1", 1).stderr
    detect("typo -o out.JSONL --overwrite", 1)
    detect(f"{Path('in').absolute()} -o out.JSONL --resume")
    assert Path("out.JSONL").read_text() == before
    detect("in/sub -o out.JSONL --overwrite")
    assert len(lines(Path("out.JSONL").read_text())) == 1


@pytest.mark.parametrize("name", ["other.csv", "other.jsonl", "other.json"])
def test_other_files_are_not_resumed(name):
    Path(name).write_text("precious")
    assert "resume" in detect(f"in -o {name} --resume", 1).stderr
    assert Path(name).read_text() == "precious"


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_resuming_from_anywhere_gives_the_whole_run(name):
    film("in/clip.mp4")
    command = f"in --every 3 --threshold -1 -o {name} --resume"
    detect(command)
    whole = Path(name).read_bytes()
    around_a_line_break = whole.rindex(b"\n", 0, -1) + np.arange(-1, 2)
    for length in [*np.linspace(3, len(whole), 12, dtype=int), *around_a_line_break]:
        Path(name).write_bytes(whole[:length])
        detect(command)
        assert Path(name).read_bytes() == whole


def test_a_killed_run_is_resumed_with_its_drawn_video():
    film("clip.mp4", 150)
    command, output = "clip.mp4 -o out.jsonl --draw drawn --resume", Path("out.jsonl")
    with subprocess.Popen(
        [sys.executable, "-m", "hogscan", "detect", "face", *command.split()]
    ) as run:
        while run.poll() is None and not (output.exists() and output.stat().st_size):
            pass
        run.kill()
    assert lines(output.read_text())
    detect(command)
    assert [row["frame"] for row in lines(output.read_text())] == list(range(150))
    assert len(lines(detect("drawn --every 10").stdout)) == 15


def test_names_stay_text_in_csv():
    hogscan.load("face").replace(label="=1+1").save("m.hogscan")
    Path("in/a.jpg").rename("=a.jpg")
    detect("=a.jpg in/blank.pgm -o out.csv", model="m.hogscan")
    face, blank = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert (face["file"], face["label"], blank["score"]) == ("./=a.jpg", "'=1+1", "")


@pytest.mark.skipif(sys.platform != "linux", reason="such names cannot be created")
@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_names_that_are_not_utf8(name):
    film("clip.mp4", 2)
    Path("clip.mp4").rename("in/\udcfe.mp4")
    Path("in/a.jpg").rename("in/a\udcff.jpg")
    for _ in range(2):
        detect(f"in -o {name} --draw drawn --resume")
        text = Path(name).read_text("utf-8")
        assert (text.count(r"\udcff"), text.count(r"\udcfe")) == (1, 2)


def test_coco_results_and_their_ids():
    detect("in -o plain.json")
    results = json.loads(Path("plain.json").read_text())
    assert [row["image_id"] for row in results] == [1, 2, 4]
    x0, y0, x1, y1 = hogscan.load("face").detect(results[0]["file_name"]).boxes[0]
    assert results[0]["bbox"] == pytest.approx([x0, y0, x1 - x0, y1 - y0], abs=0.02)

    images = [{"id": 90 - index, "file_name": name} for index, name in enumerate(NAMES[1:])]
    labels = {"images": images, "categories": [{"id": 7, "name": "head"}]}
    Path("labels.json").write_text(json.dumps(labels))
    assert "a.jpg: not among" in detect("in -o out.json --ids labels.json", 1).stderr
    results = json.loads(Path("out.json").read_text())
    assert [(row["image_id"], row["category_id"]) for row in results] == [(90, 7), (88, 7)]
    assert "overwrite" in detect("in -o labels.json --ids labels.json --overwrite", 1).stderr


@pytest.mark.parametrize("turns", [0, 1, 2, -1])
def test_video_is_scanned_and_drawn_upright(turns):
    film("clip.mov", turns=turns)
    rows = lines(detect("clip.mov --every 5 --draw drawn").stdout)
    assert [(row["frame"], row["time"]) for row in rows] == [(0, 0), (5, 0.5), (10, 1)]
    box = hogscan.load("face").detect("in/a.png").boxes[0]
    assert rows[0]["detections"][0]["box"] == pytest.approx(box, abs=6)
    with av.open("drawn/clip.mov.mp4") as container:
        frames = list(container.decode())
    assert [frame.time for frame in frames] == [0, 0.5, 1]
    x0, y0, _, y1 = map(round, rows[0]["detections"][0]["box"])
    red, green, _ = frames[0].to_ndarray(format="rgb24")[(y0 + y1) // 2, x0].tolist()
    assert green > red + 50


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi"])
def test_a_truncated_video_is_reported_after_its_frames(name):
    film(name, 60, **({"movflags": "faststart"} if name == "clip.mp4" else {}))
    assert len(lines(detect(name).stdout)) == 60
    os.truncate(name, Path(name).stat().st_size * 3 // 4)
    result = detect(name, 1)
    assert 0 < len(lines(result.stdout)) < 60
    assert "damaged" in result.stderr


def test_playlists_are_not_followed():
    film("clip.mp4")
    Path("list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    assert detect("list.mp4", 1).stdout == ""


def test_without_pyav_pictures_go_on(monkeypatch):
    film("in/clip.mp4")
    monkeypatch.setitem(sys.modules, "av", None)
    result = detect("in", 1)
    assert "hogscan[video]" in result.stderr
    assert len(lines(result.stdout)) == 4
