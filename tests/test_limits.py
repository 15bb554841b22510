"""At and past the limits the answer is a result or a clear error, in capped memory and time."""

import os
import struct
import sys
import zlib

import numpy as np
import pytest

import hogscan
from hogscan.suppression import Rule, suppress_sorted
from hogscan.verifier import Layer, Look, Network, Verifier
from support import candidates, random_detector, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import os, resource, signal, sys, numpy as np, pytest, hogscan
from PIL import Image
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, resource.RLIM_INFINITY))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
person = hogscan.load("person-linear")
def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
def memory(column):
    with open("/proc/self/statm") as file:
        return int(file.read().split()[column]) * resource.getpagesize()
"""


def run_capped(script, *arguments, status=0):
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "2", "MALLOC_ARENA_MAX": "2"}
    result = run_python("-W", "error", "-c", CAPPED + script, *arguments, **threads)
    assert (result.returncode, result.stderr) == (status, "")


def test_100_megapixels_from_an_array_and_a_file(tmp_path):
    script = """
image = np.zeros((10_000, 10_000), np.uint8)
image[-2000:, -2000:] = noise(2000, 2000)
Image.fromarray(image).save(sys.argv[1], compress_level=1)
limit = Image.MAX_IMAGE_PIXELS
a, b = (person.detect(x, threshold=-99, min_size=1000) for x in (image, sys.argv[1]))
assert len(a) and np.array_equal(a.boxes, b.boxes) and Image.MAX_IMAGE_PIXELS == limit
"""
    run_capped(script, tmp_path / "large.png")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(("height", "cause"), [(20_000, "truncated"), (20_001, "500,000,000")])
def test_files_have_the_limit_of_arrays(tmp_path, height, cause):
    (tmp_path / "header.pgm").write_bytes(b"P5 25000 %d 255 ." % height)
    with pytest.raises(hogscan.Error, match=rf"header\.pgm.*{cause}"):
        hogscan.read_image(tmp_path / "header.pgm")


def test_too_much_work_is_refused():
    run_capped("""
photo = noise(3000, 4000)
for options in ({"scale_step": 1.0000001}, {"min_size": 1}, {"threshold": -100, "stride": 1}):
    with pytest.raises(hogscan.Error):
        person.detect(photo, **options)
for dtype in ("uint8", "float16", ">u2"):
    for use in (person.detect, person.descriptor.compute):
        with pytest.raises(hogscan.Error, match="limit"):
            use(np.broadcast_to(np.zeros((), dtype), (900_000, 900_000, 3)))
""")


def test_very_many_candidates_are_suppressed():
    run_capped("""
flat = person.replace(size_prior=0, border_prior=0)
found = flat.detect(noise(2000, 3000), threshold=-100, overlap=0.98)
assert len(found) > 50_000 and (np.diff(found.scores) <= 0).all()
""")


def test_many_candidates_give_the_result_of_few(grey):
    detector = random_detector(hogscan.Felzenszwalb(), stride=4, threshold=-9, averaging=True)
    windows, boxes, scores = candidates(detector, grey)
    assert len(scores) > 50_000
    kept, averaged = suppress_sorted(boxes, scores, Rule(0.5, 1, 2))
    found = detector.detect(grey)
    np.testing.assert_array_equal(found.scores, scores[kept])
    np.testing.assert_allclose(found.boxes, averaged.clip(0, 512), rtol=0, atol=1e-3)
    np.testing.assert_array_equal(found.templates, windows["template_index"][kept])


@pytest.mark.parametrize(
    "value", ["3", b"3", [1, 2], 1j, 10**400, np.nan], ids=lambda v: type(v).__name__
)
@pytest.mark.parametrize(
    "name", ["threshold", "min_size", "max_size", "scale_step", "stride", "padding", "overlap"]
)
def test_what_is_no_number_is_refused_by_name(grey, name, value):
    detector = random_detector(hogscan.Felzenszwalb())
    with pytest.raises(hogscan.Error, match=name):
        detector.detect(grey, **{name: value})
    with pytest.raises(hogscan.Error, match=name):
        detector.replace(**{name: value})


def test_a_detector_works_after_running_out_of_memory():
    run_capped("""
small, large = noise(300, 300), noise(6000, 6000)
expected = person.detect(small, threshold=-99).scores
resource.setrlimit(resource.RLIMIT_AS, (memory(0) + (8 << 20), resource.RLIM_INFINITY))
with pytest.raises(MemoryError):
    person.detect(large, threshold=-99)
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, resource.RLIM_INFINITY))
assert np.array_equal(person.detect(small, threshold=-99).scores, expected)
""")


def test_20000_detections_on_8_threads_leave_memory_flat():
    run_capped("""
from concurrent.futures import ThreadPoolExecutor
weights = noise(2, 2, 31) / np.float32(255)
detector = hogscan.Detector(hogscan.Felzenszwalb(), [hogscan.Template((16, 16), weights)])
images = [noise(17 + i % 11, 17 + i) for i in range(25)]
def results(_):
    found = (detector.detect(image, threads=1, scale_step=1.3) for image in images)
    return [(each.boxes.tobytes(), each.scores.tobytes()) for each in found]
expected = results(0)
with ThreadPoolExecutor(8) as pool:
    assert all(pool.map(lambda i: results(i) == expected, range(100)))
    warm = memory(1)
    assert all(pool.map(lambda i: results(i) == expected, range(700)))
    assert memory(1) - warm < 2 << 20
""")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"object", b"obje\xff\xff", "UTF-8"), (b"{}", b"[]", "JSON"), (b"{}", b"{x", "JSON")],
)
def test_bad_text_under_a_valid_checksum(tmp_path, old, new, cause):
    body = random_detector(hogscan.Felzenszwalb()).to_bytes()[:-4].replace(old, new, 1)
    path = tmp_path / "odd.hogscan"
    path.write_bytes(body + struct.pack("<I", zlib.crc32(body)))
    with pytest.raises(hogscan.Error, match=rf"odd\.hogscan.*{cause}"):
        hogscan.load(path)
    with pytest.raises(hogscan.Error, match=cause):
        hogscan.Detector.from_bytes(path.read_bytes())


FULL_DISK = """
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with pytest.raises(OSError, match="old.hogscan"):
    person.save(sys.argv[1])
"""
KILLED = """
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
person.save(sys.argv[1])
"""


@pytest.mark.parametrize(("script", "status"), [(FULL_DISK, 0), (KILLED, -9)], ids=["full", "kill"])
def test_an_interrupted_save_leaves_the_old_model(tmp_path, script, status):
    old = random_detector(hogscan.Felzenszwalb())
    old.save(tmp_path / "old.hogscan")
    run_capped(script, tmp_path / "old.hogscan", status=status)
    assert (tmp_path / "old.hogscan").read_bytes() == old.to_bytes()


def test_saving_to_a_special_file_writes_into_it(tmp_path):
    detector, pipe = random_detector(hogscan.Felzenszwalb()), tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        detector.save(pipe)
        assert reader.read() == detector.to_bytes()
    assert pipe.is_fifo()
    with (tmp_path / "redirected").open("w+b") as file:
        detector.save(f"/dev/fd/{file.fileno()}")
        assert file.read() == detector.to_bytes()


@pytest.mark.parametrize("threads", [1, 8])
def test_too_many_windows_for_a_large_network_are_refused(threads):
    shapes = [(3, 4, 64, 1), (3, 64, 64, 1), (4, 64, 16, 4), (15, 16, 5, 1)]
    layers = tuple(
        Layer(np.zeros((side, side, inputs, outputs), "f4"), np.zeros(outputs, "f4"), stride)
        for side, inputs, outputs, stride in shapes
    )
    every_window = Verifier((Network((64, 64), 0, layers),), (Look(0, -1e9, 0.9),), 0.5)
    detector = hogscan.load("face").replace(verifier=every_window)
    with pytest.raises(hogscan.Error, match=r"verifying \d+ windows .* raise min_size"):
        detector.detect(np.zeros((512, 512, 3), np.uint8), min_size=12, threads=threads)
