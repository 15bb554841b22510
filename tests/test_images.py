"""Every way to hand over one picture gives the same result, and what is no picture is refused."""

import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageSequence

import hogscan
from support import assert_same, random_detector


@pytest.fixture(
    params=[hogscan.DalalTriggs(), hogscan.Felzenszwalb(colour=True)], ids=["dalal", "felzenszwalb"]
)
def detector(request):
    return random_detector(request.param, scale_step=1.3)


@pytest.fixture
def image(photo):
    return photo[40:171, 100:391].copy()


VIEWS = {
    "cropped": lambda a: a[3:-2, 5:-1],
    "strided": lambda a: a[::2, ::3],
    "upside-down": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "all-reversed": np.flip,
    "last-axis-reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.swapaxes(0, 1),
    "fortran": np.asfortranarray,
    "one-channel": lambda a: np.atleast_3d(a)[:, :, -1:],
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_equals_its_copy(target, detector, image, view):
    for pixels in (image, image.astype(np.uint16) * 257, image / np.float32(255)):
        seen, copy = view(pixels), view(pixels).copy(order="C")
        assert_same(detector.detect(seen, threshold=-9), detector.detect(copy, threshold=-9))
        compute = detector.descriptor.compute
        np.testing.assert_array_equal(compute(seen), compute(copy))


def test_a_view_is_not_copied(detector, colour):
    view = colour[::-1, ::2]
    tracemalloc.start()
    try:
        detector.detect(view, threshold=9)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < view.size / 4


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("dtype", ["<u2", ">u2"])
def test_deep_images_detect_as_the_8_bit_picture(target, detector, image, bits, dtype):
    deep = np.round(image * ((2**bits - 1) / 255)).astype(dtype)
    assert_same(detector.detect(deep), detector.detect(image))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_float_images_detect_as_the_8_bit_picture(target, detector, image, dtype):
    assert_same(detector.detect((image / 255).astype(dtype)), detector.detect(image))


def test_other_pixel_types_give_the_8_bit_descriptor(target, detector, image):
    compute = detector.descriptor.compute
    for pixels in (image.astype(np.uint16) * 257, image / 255, image / np.float32(255)):
        np.testing.assert_allclose(compute(pixels), compute(image), rtol=0, atol=1e-5)


def test_alpha_is_ignored(target, detector, colour):
    image = colour[:131, 100:391]
    alpha = np.random.default_rng(0).integers(256, size=image.shape[:2], dtype=np.uint8)
    assert_same(detector.detect(np.dstack([image, alpha])), detector.detect(image))
    bgra = np.dstack([image[..., ::-1], alpha])
    assert_same(detector.detect(bgra, bgr=True), detector.detect(image))


def test_grey_equals_three_equal_channels(target, detector, grey):
    image = grey[:131, 100:391]
    assert_same(detector.detect(np.dstack([image] * 3)), detector.detect(image))


def test_bgr_is_only_about_arrays(detector, colour, tmp_path):
    image = colour[:131, 100:391]
    Image.fromarray(image).save(path := tmp_path / "picture.png")
    for picture in (path, Image.fromarray(image)):
        assert_same(detector.detect(picture, bgr=True), detector.detect(image))


@pytest.mark.parametrize("in_grey", [False, True])
def test_bgr(target, detector, colour, in_grey):
    detector, image = detector.replace(grey=in_grey), colour[:131, 100:391]
    swapped = image[..., ::-1]
    for pixels in (swapped, swapped.copy(), swapped / 255):
        assert_same(detector.detect(pixels, bgr=True), detector.detect(image))
    assert not np.array_equal(detector.detect(swapped).scores, detector.detect(image).scores)


def test_pillow_images_and_paths(detector, image, tmp_path):
    path = tmp_path / "picture é.png"
    Image.fromarray(image).save(path)
    for source in (Image.fromarray(image), path, str(path)):
        assert_same(detector.detect(source), detector.detect(image))


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_pillow_images_of_any_range(detector, grey, dtype):
    image = grey[:131, 100:391].copy()
    image[0, :2] = 0, 255
    picture = Image.fromarray(image.astype(dtype) * 1000 - 5000)
    assert_same(detector.detect(picture), detector.detect(image))


def test_detect_many_takes_each_frame_before_pillow_moves_on(detector, grey, tmp_path):
    frames = [grey[top : top + 99, :99] for top in range(0, 400, 50)]
    first, *others = map(Image.fromarray, frames)
    first.save(tmp_path / "a.tif", save_all=True, append_images=others)
    with Image.open(tmp_path / "a.tif") as stack, ThreadPoolExecutor(1) as pool:
        for options in ({"threads": len(frames)}, {"executor": pool}):
            results = detector.detect_many(ImageSequence.Iterator(stack), threshold=-9, **options)
            for found, frame in zip(results, frames, strict=True):
                assert_same(found, detector.detect(frame, threshold=-9))


def test_detect_many_yields_a_bad_pillow_images_error_in_its_turn(detector, grey, tmp_path):
    path = tmp_path / "cut.jpg"
    Image.fromarray(grey).save(path)
    path.write_bytes(path.read_bytes()[:2000])
    with Image.open(path) as cut:
        results = list(detector.detect_many([grey, cut, grey], return_exceptions=True))
    assert [isinstance(result, OSError) for result in results] == [False, True, False]


def test_a_16_bit_file(detector, grey, tmp_path):
    image = grey[:131, 100:391]
    Image.fromarray(image.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    assert_same(detector.detect(tmp_path / "deep.png"), detector.detect(image))


def test_boxes_are_of_the_upright_picture(detector, image, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(image)).save(tmp_path / "turned.png", exif=exif)
    assert_same(detector.detect(tmp_path / "turned.png"), detector.detect(image))
    with Image.open(tmp_path / "turned.png") as picture:
        assert_same(detector.detect(picture), detector.detect(image))


@pytest.mark.parametrize(
    "shape",
    [(0, 0), (0, 90, 3), (90, 0), (1, 1), (1, 900), (900, 1, 4), (47, 32), (48, 31)],
    ids=str,
)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_no_window_fits(detector, shape, dtype):
    found = detector.detect(np.zeros(shape, dtype), threshold=-9, features=True)
    assert (found.boxes.shape, found.scores.shape, len(found.features)) == ((0, 4), (0,), 0)
    assert found.boxes.dtype == found.scores.dtype == np.float32


def test_exactly_one_window_fits(detector, grey):
    assert detector.detect(grey[:48, :32], threshold=-9).boxes.tolist() == [[0, 0, 32, 48]]


@pytest.mark.parametrize(("width", "height"), [(1, 1), (2, 3), (5, 4), (17, 9)])
def test_a_tiny_image_can_be_enlarged_and_padded(target, detector, colour, width, height):
    image = colour[100 : 100 + height, 200 : 200 + width]
    found = detector.detect(image, threshold=-9, min_size=1, padding=24)
    assert len(found) > 0
    assert np.isfinite(found.scores).all()
    assert ((found.boxes >= 0) & (found.boxes <= (width, height, width, height))).all()


BAD_IMAGES = [
    *(
        (np.zeros((60, 60), name), name)
        for name in ("int8", "int64", "bool", "complex64", "object")
    ),
    *(
        (np.zeros(shape, np.uint8), str(shape))
        for shape in [(), (60,), (60, 60, 0), (60, 60, 2), (3, 60, 60), (1, 60, 60, 3)]
    ),
    (np.full((60, 60), 255.0), "255"),
    (np.full((60, 60), -0.5), "-0.5"),
    (np.full((60, 60), np.inf), "inf"),
    (np.full((60, 60), np.nan), "NaN"),
    (None, "NoneType"),
    ([[0, 1], [2, 3]], "list"),
]


@pytest.mark.parametrize(("bad", "named"), BAD_IMAGES, ids=[named for _, named in BAD_IMAGES])
def test_the_error_names_what_was_received(detector, bad, named):
    for use in (detector.detect, detector.descriptor.compute):
        with pytest.raises(hogscan.Error, match=re.escape(named)):
            use(bad)


@pytest.mark.parametrize("length", [0, 5, 2000])
def test_a_truncated_picture_is_named(grey, tmp_path, length):
    path = tmp_path / "cut.jpg"
    Image.fromarray(grey).save(path)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(hogscan.Error, match=r"cut\.jpg"):
        hogscan.read_image(path)
