"""Choosing an instruction set."""

import numpy as np
import pytest

import hogscan
from support import EVERY_WINDOW, candidates, random_detector, run_python

FINGERPRINT = """
import zlib, numpy, hogscan
image = numpy.random.default_rng(0).integers(256, size=(90, 130, 3), dtype=numpy.uint8)
fingerprint = zlib.crc32(hogscan.DalalTriggs().compute(image).tobytes())
print(hogscan.active_target(), fingerprint)
"""


def run_forced(name):
    result = run_python("-c", FINGERPRINT, HOGSCAN_SIMD=name)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_the_forced_target_is_the_one_that_runs(target):
    here = {}
    exec(FINGERPRINT, here)
    assert run_forced(target) == [target, str(here["fingerprint"])]


def test_forcing_changes_the_code_and_not_only_the_name():
    if "avx2" not in hogscan.available_targets():
        pytest.skip("this CPU has one target")
    # Fused multiply-adds round differently, so the last bits tell which kernels ran.
    assert run_forced("portable")[1] != run_forced("avx2")[1]


def test_the_widest_target_is_the_default():
    names = hogscan.available_targets()
    assert names == ["portable", "avx2", "avx512"][: len(names)]
    assert run_forced("")[0] == names[-1]


def test_an_unknown_target_is_refused():
    before = hogscan.active_target()
    with pytest.raises(hogscan.Error, match=r"mmx.*portable"):
        hogscan.set_target("mmx")
    assert hogscan.active_target() == before
    result = run_python("-c", FINGERPRINT, HOGSCAN_SIMD="mmx")
    assert result.returncode == 1
    assert "HOGSCAN_SIMD is 'mmx'" in result.stderr


@pytest.mark.parametrize("descriptor", [hogscan.DalalTriggs(), hogscan.Felzenszwalb(colour=True)])
def test_targets_agree_over_a_whole_pyramid(target, photo, descriptor):
    def scores_in_window_order():
        windows, _, scores = candidates(
            random_detector(descriptor), photo[:201, 150:381], min_size=40, padding=8,
            **EVERY_WINDOW,
        )  # fmt: skip
        return scores[np.lexsort([windows["x"], windows["y"], windows["scale"]])]

    scores = scores_in_window_order()
    hogscan.set_target("portable")
    np.testing.assert_allclose(scores, scores_in_window_order(), rtol=0, atol=1e-3)
