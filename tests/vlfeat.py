"""VLFeat's `vl_hog` (Debian: libvlfeat1) through ctypes, for tests and benchmarks."""

import ctypes
from functools import cache

import numpy as np

_UOCTTI = 1
_ORIENTATIONS = 9


@cache
def _library():
    library = ctypes.CDLL("libvl.so.1")
    handle, size = ctypes.c_void_p, ctypes.c_uint64
    floats = np.ctypeslib.ndpointer(np.float32, ndim=3, flags="C_CONTIGUOUS")
    for name, result, arguments in [
        ("new", handle, [ctypes.c_int, size, ctypes.c_int]),
        ("delete", None, [handle]),
        ("put_image", None, [handle, floats, size, size, size, size]),
        ("extract", None, [handle, floats]),
        ("get_width", size, [handle]),
        ("get_height", size, [handle]),
        ("get_dimension", size, [handle]),
    ]:
        function = getattr(library, f"vl_hog_{name}")
        function.restype, function.argtypes = result, arguments
    return library


def available():
    try:
        _library()
    except OSError:
        return False
    return True


def to_planes(image):
    """From a uint8 image to what VLFeat takes: float32 channels x height x width, in 0..1."""
    return np.ascontiguousarray(np.atleast_3d(image).transpose(2, 0, 1), np.float32) / 255


def hog_of_planes(planes, cell):
    """31 x rows x columns. This is VLFeat's own work, with no conversion: the part to time."""
    vl = _library()
    channels, height, width = planes.shape
    state = vl.vl_hog_new(_UOCTTI, _ORIENTATIONS, False)
    try:
        vl.vl_hog_put_image(state, planes, width, height, channels, cell)
        sides = (vl.vl_hog_get_dimension, vl.vl_hog_get_height, vl.vl_hog_get_width)
        features = np.empty([side(state) for side in sides], np.float32)
        vl.vl_hog_extract(state, features)
    finally:
        vl.vl_hog_delete(state)
    return features


def hog(image, cell):
    """Rows x columns x 31 for a uint8 image, as `hogscan.Felzenszwalb(cell).compute` gives."""
    return hog_of_planes(to_planes(image), cell).transpose(1, 2, 0)
