import os
from pathlib import Path

import cv2
import pytest
import skimage.data

import hogscan

# On several threads, OpenCV now and then pairs a score with another box.
cv2.setNumThreads(1)


def pytest_configure():
    """In the processes that pytest starts, idle threads sleep: spinning would slow the others."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@pytest.fixture(params=hogscan.available_targets())
def target(request):
    """Runs the test once on each instruction set of this CPU."""
    before = hogscan.active_target()
    hogscan.set_target(request.param)
    yield request.param
    hogscan.set_target(before)


@pytest.fixture(scope="session")
def data():
    """The folder of research data."""
    if not os.environ.get("HOGSCAN_DATA"):
        pytest.skip("HOGSCAN_DATA is not set")
    return Path(os.environ["HOGSCAN_DATA"])


def _read_only(image):
    image.flags.writeable = False
    return image


@pytest.fixture(scope="session")
def colour():
    """A 512x512 RGB photo."""
    return _read_only(skimage.data.astronaut())


@pytest.fixture(scope="session")
def grey():
    """A 512x512 grey photo."""
    return _read_only(skimage.data.camera())


@pytest.fixture(params=["colour", "grey"])
def photo(request):
    return request.getfixturevalue(request.param)
