"""Files that go to and come from OpenCV 4."""

import cv2
import numpy as np
import pytest

import hogscan
from hogscan import cv
from support import EVERY_WINDOW, random_detector

ARGUMENTS = ((24, 32), (12, 16), (6, 8), (6, 8), 6, 1, 2.5, 0, 0.2, True, 9, True)
suffixes = pytest.mark.parametrize("suffix", [".yml", ".xml", ".json", ".txt"])


def state(hog):
    values = {name: getattr(hog, name) for name in dir(cv.HOGDescriptor) if name[0] != "_"}
    return {name: np.ravel(value).tolist() for name, value in values.items() if not callable(value)}


def saved(module, path, *name):
    hog = module.HOGDescriptor(*ARGUMENTS)
    hog.setSVMDetector(np.r_[1e-7, -5e10, 0, 2, np.linspace(-1, 1, 213)].astype(np.float32))
    hog.save(str(path), *name)
    return hog


@suffixes
@pytest.mark.parametrize(("writer", "reader"), [(cv, cv2), (cv2, cv), (cv, cv)])
def test_round_trip(tmp_path, suffix, writer, reader):
    path = tmp_path / f"1 model{suffix}"
    assert state(saved(writer, path)) == state(reader.HOGDescriptor(str(path)))
    hog = reader.HOGDescriptor()
    assert state(hog) != state(saved(writer, path, "mine"))
    assert hog.load(str(path), "mine") is True
    assert state(hog) == state(reader.HOGDescriptor(filename=str(path)))


def test_the_header_of_opencv_5(tmp_path):
    path = tmp_path / "hog.yml"
    hog = saved(cv2, path)
    path.write_text(path.read_text().replace("%YAML:1.0", "%YAML 1.2"))
    assert state(cv.HOGDescriptor(path)) == state(hog)


@suffixes
def test_an_exported_detector_scores_alike(tmp_path, grey, suffix):
    path, image = tmp_path / f"hog{suffix}", grey[100:148, 200:232]
    detector = random_detector(hogscan.DalalTriggs(bins=7), threshold=0.75)
    detector.to_opencv(path)
    (expected,) = detector.detect(image, max_size=48, **EVERY_WINDOW).scores - 0.75
    assert cv2.HOGDescriptor(str(path)).detect(image, -1e9)[1] == pytest.approx(expected, abs=0.01)
    imported = hogscan.Detector.from_opencv(path)
    assert imported.descriptor == detector.descriptor
    assert imported.detect(image, **EVERY_WINDOW).scores == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("descriptor", "windows", "message"),
    [
        (hogscan.Felzenszwalb(), [(32, 48)], "no Felzenszwalb"),
        (hogscan.DalalTriggs(normalisation="l1"), [(32, 48)], "l2-hys only"),
        (hogscan.DalalTriggs(), [(32, 48), (48, 32)], "has 2"),
        (hogscan.DalalTriggs(), [(35, 48)], "whole block strides"),
    ],
)
def test_what_opencv_cannot_run_is_not_exported(tmp_path, descriptor, windows, message):
    with pytest.raises(hogscan.Error, match=message):
        random_detector(descriptor, windows).to_opencv(tmp_path / "hog.yml")
    assert not list(tmp_path.iterdir())


@suffixes
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"\xff\x00",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"cellSize", b"other"),
        lambda data: data.replace(b"24", b"30", 1),
        lambda data: data.replace(b"SVMDetector", b"other"),
    ],
)
def test_a_bad_file_is_named(tmp_path, suffix, damage):
    path = tmp_path / f"broken{suffix}"
    saved(cv2, path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(hogscan.Error, match=path.name):
        hogscan.Detector.from_opencv(path)
