"""`hogscan detect` decodes a large JPEG at a reduced size where the scan allows it."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hogscan
from hogscan.batch.reducing import scan_file
from hogscan.boxes import iou
from hogscan.cli import main
from support import assert_same

PHOTO = Path(__file__).parents[1] / "examples/astronaut.jpg"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Stored on its side, with sides that 8 does not divide."""
    path = tmp_path_factory.mktemp("large") / "large.jpg"
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = Image.open(PHOTO).resize((1803, 1901)).transpose(Image.Transpose.ROTATE_90)
    picture.save(path, exif=exif, quality=95)
    return path


@pytest.mark.parametrize("model", ["face", "face-linear"])
@pytest.mark.parametrize("min_size", [80, 300])
def test_a_reduced_scan_finds_what_a_whole_one_does(large, model, min_size):
    detector = hogscan.load(model)
    found, pixels = scan_file(detector, large, {"min_size": min_size})
    whole = detector.detect(large, min_size=min_size)
    assert pixels is None
    assert iou(found.boxes[0], whole.boxes[0]) > 0.85
    assert abs(found.scores[0] - whole.scores[0]) < 0.1 * whole.scores[0]


@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 40},
        {"min_size": 300, "exact": True},
        {"min_size": 300, "region": (400, 0, 1400, 900)},
    ],
)
def test_some_scans_need_every_pixel(large, options):
    face = hogscan.load("face")
    assert_same(scan_file(face, large, options)[0], face.detect(large, **options))


def test_a_small_jpeg_is_decoded_whole():
    assert scan_file(hogscan.load("face"), PHOTO, {"min_size": 80})[1].shape == (512, 512, 3)


def test_boxes_stay_inside_the_picture(large):
    options = {"min_size": 600, "threshold": -3}
    boxes = scan_file(hogscan.load("face-linear"), large, options)[0].boxes
    assert boxes.max(axis=0)[2:].tolist() == [1803, 1901]


def test_a_drawing_has_the_full_size_and_changes_no_box(large, tmp_path):
    arguments = ["detect", "face", str(large), "--min-size", "300"]
    plain, drawn = (
        json.loads(CliRunner().invoke(main, arguments + more).stdout)
        for more in ([], ["--draw", str(tmp_path)])
    )
    assert plain == drawn
    assert len(plain["detections"]) == 1
    assert hogscan.read_image(tmp_path / "large.jpg").shape == (1901, 1803, 3)


def test_a_flipped_picture_gives_boxes_in_its_own_pixels(tmp_path):
    """Both files hold the same reduced pixels, but the second ends 7 px into its last ones."""
    stored, exif = Image.open(PHOTO).resize((1600, 1600)).rotate(180), Image.Exif()
    exif[0x0112] = 3
    boxes = []
    for side in (1600, 1593):
        stored.crop((0, 0, side, side)).save(tmp_path / "a.jpg", exif=exif, quality=95)
        found, _ = scan_file(hogscan.load("face-linear"), tmp_path / "a.jpg", {"min_size": 300})
        boxes.append(found.boxes[0])
    np.testing.assert_allclose(boxes[0] - boxes[1], 7, atol=0.5)


def test_a_bad_option_is_not_blamed_on_the_file(large):
    with pytest.raises(hogscan.Error, match=r"^scale_step"):
        scan_file(hogscan.load("face"), large, {"scale_step": 1.0001})


def test_a_reduction_takes_no_region():
    with pytest.raises(hogscan.Error, match="not both"):
        hogscan.load("face").detect(np.zeros((9, 9), np.uint8), reduction=2, region=(0, 0, 5, 5))
