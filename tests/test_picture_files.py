"""Picture files as people have them give the detections of a clean copy."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

import hogscan
from support import assert_same, random_detector, run_python

DETECTOR = random_detector(hogscan.Felzenszwalb(colour=True), scale_step=1.3, threshold=-9)
# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
BEST = {"lossless": True, "quality": 100, "subsampling": 0}
SUFFIXES = ["jpg", "png", "tif", "webp", "bmp", "ppm", "gif"]


@pytest.fixture
def image(colour):
    return colour[40:168, 100:292].copy()


def save(picture, path, **options):
    picture.save(path, **options, **(BEST if path.suffix in (".jpg", ".webp") else {}))


def assert_reads_as(path, clean):
    if path.suffix == ".jpg":
        assert abs(hogscan.read_image(path).astype(int) - clean).mean() < 1
        clean = hogscan.read_image(path)
    assert_same(DETECTOR.detect(path), DETECTOR.detect(clean))


@pytest.mark.parametrize("suffix", SUFFIXES[:4])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientations(image, tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"turned.{suffix}"
    save(Image.fromarray(STORED[orientation](image)), path, exif=exif)
    assert_reads_as(path, image)


@pytest.mark.parametrize(
    "kind",
    ["CMYK.jpg", "RGB.jpg", "P.png", "RGBA.png", "LA.png", "1.png", "CMYK.tif", "RGB.tif",
     "RGB.webp", "RGB.bmp", "P.bmp", "L.pgm", "P.gif"],
)  # fmt: skip
def test_modes_and_formats(image, tmp_path, kind):
    picture = Image.fromarray(image).convert(kind.split(".")[0])
    save(picture, tmp_path / kind, progressive=kind == "RGB.jpg")
    assert_reads_as(tmp_path / kind, np.asarray(picture.convert("RGB")))


@pytest.mark.parametrize("name", ["grey.png", "grey.pgm", "grey.tif", "rgb.png", "rgb.tif"])
def test_16_bits(image, tmp_path, name):
    clean = image[..., 1] if name.startswith("grey") else image
    cv2.imwrite(str(tmp_path / name), np.atleast_3d(clean)[..., ::-1] * np.uint16(257))
    assert_reads_as(tmp_path / name, clean)


def test_a_wrong_extension(image, tmp_path):
    Image.fromarray(image).save(tmp_path / "really-png.bmp", "PNG")
    assert_reads_as(tmp_path / "really-png.bmp", image)


def test_truncated_files_are_named(image, tmp_path):
    paths = [tmp_path / f"cut.{suffix}" for suffix in SUFFIXES]
    for path in paths:
        save(Image.fromarray(image), path)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
        with pytest.raises(hogscan.Error, match=path.name):
            DETECTOR.detect(path)
    result = run_python("-m", "hogscan", "detect", "person", *paths)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert all(path.name in result.stderr for path in paths)
