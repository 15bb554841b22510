"""OpenCV's class, over hogscan's kernels."""

import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Size
from hogscan.checks import pair
from hogscan.cv import storage
from hogscan.cv.arrays import Doubles, Found, Integers, as_found, none_is_default, rows_of
from hogscan.cv.grouping import group_scored
from hogscan.cv.layout import to_opencv_order
from hogscan.cv.mean_shift import group_by_mean_shift
from hogscan.cv.parameters import Parameters
from hogscan.cv.windows import describe, every_corner, fit_inside
from hogscan.detector import Detector, load
from hogscan.io.files import PathLike
from hogscan.io.images import ImageLike, Pixels, as_pixels

_PEOPLE = Path(__file__).with_name("people.hogscan")
_LARGEST_PADDING = 2048
_LARGEST_SCORE = 1e30

OptionalSize = Sequence[int] | None
T = TypeVar("T")


class _Parameter(Generic[T]):
    """An attribute that is read-only, as in OpenCV."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, hog: "HOGDescriptor | None", owner: type) -> T:
        value: T = getattr(Parameters if hog is None else hog._parameters, self.name)
        return value

    def __set__(self, hog: "HOGDescriptor", value: T) -> None:
        raise AttributeError(f"{self.name} is read-only; give it to the constructor")


def _size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def _size_or_zero(name: str, value: Any) -> Size:
    return (0, 0) if value is None or not np.size(value) else pair(name, value)


def _clipped(rects: Integers, weights: Doubles, size: Size) -> tuple[Integers, Doubles]:
    start = np.maximum(rects[:, :2], 0)
    sides = np.minimum(rects[:, :2] + rects[:, 2:], size) - start
    visible = (sides > 0).all(axis=1)
    return np.hstack([start, sides])[visible], weights[visible]


class HOGDescriptor:
    """`cv2.HOGDescriptor` of OpenCV 4: made from nothing, from a file, or from its parameters."""

    winSize = _Parameter[Size]()
    blockSize = _Parameter[Size]()
    blockStride = _Parameter[Size]()
    cellSize = _Parameter[Size]()
    nbins = _Parameter[int]()
    derivAperture = _Parameter[int]()
    winSigma = _Parameter[float]()
    histogramNormType = _Parameter[int]()
    L2HysThreshold = _Parameter[float]()
    gammaCorrection = _Parameter[bool]()
    nlevels = _Parameter[int]()
    signedGradient = _Parameter[bool]()

    @none_is_default
    def __init__(
        self,
        _winSize: Sequence[int] | PathLike | None = None,
        _blockSize: OptionalSize = None,
        _blockStride: OptionalSize = None,
        _cellSize: OptionalSize = None,
        _nbins: int | None = None,
        _derivAperture: int = 1,
        _winSigma: float = -1.0,
        _histogramNormType: int = 0,
        _L2HysThreshold: float = 0.2,
        _gammaCorrection: bool = False,
        _nlevels: int = 64,
        _signedGradient: bool = False,
        *,
        filename: PathLike | None = None,
    ) -> None:
        if isinstance(_winSize, str | os.PathLike):
            filename, _winSize = _winSize, None
        needed: list[Any] = [_winSize, _blockSize, _blockStride, _cellSize, _nbins]
        optional: list[Any] = [
            _derivAperture, float(_winSigma), _histogramNormType, float(_L2HysThreshold),
            _gammaCorrection, _nlevels, _signedGradient,
        ]  # fmt: skip
        given = sum(value is not None for value in needed)
        if given == len(needed) and filename is None:
            self._adopt(Parameters(*needed, *optional), ())
        elif given or optional != [1, -1, 0, 0.2, False, 64, False]:
            raise Error(
                "HOGDescriptor takes nothing, a file name, or at least _winSize, _blockSize, "
                "_blockStride, _cellSize and _nbins"
            )
        elif filename is None:
            self._adopt(Parameters(), ())
        else:
            self.load(filename)

    def _adopt(self, parameters: Parameters, coefficients: ArrayLike) -> None:
        values = np.array(coefficients, np.float32).ravel()
        descriptor, window = parameters.descriptor(), parameters.winSize
        self._detector = (
            Detector.from_opencv(values, window=window, descriptor=descriptor)
            if len(values)
            else None
        )
        self._parameters, self._descriptor, self._coefficients = parameters, descriptor, values

    @staticmethod
    def getDefaultPeopleDetector() -> NDArray[np.float32]:
        """3,781 coefficients for `HOGDescriptor()`. They are hogscan's own, not OpenCV's."""
        return to_opencv_order(load(_PEOPLE).templates[0])

    @staticmethod
    def getDaimlerPeopleDetector() -> NDArray[np.float32]:
        raise Error(
            "hogscan has no 48x96 Daimler coefficients; save them with OpenCV 4 and load that "
            "file, or use getDefaultPeopleDetector() with HOGDescriptor()"
        )

    @property
    def svmDetector(self) -> NDArray[np.float32] | tuple[()]:
        return self._coefficients.copy() if len(self._coefficients) else ()

    def setSVMDetector(self, svmdetector: ArrayLike | None) -> None:
        """A weight for each value of `compute`, and optionally the bias."""
        self._adopt(self._parameters, () if svmdetector is None else svmdetector)

    def getDescriptorSize(self) -> int:
        return math.prod(self._descriptor.shape(self.winSize))

    def checkDetectorSize(self) -> bool:
        size = self.getDescriptorSize()
        return len(self._coefficients) in (0, size, size + 1)

    def getWinSigma(self) -> float:
        return self._parameters.sigma

    @none_is_default
    def save(self, filename: PathLike, objname: str = "") -> None:
        storage.write(filename, self._parameters, self._coefficients, objname)

    @none_is_default
    def load(self, filename: PathLike, objname: str = "") -> bool:
        self._adopt(*storage.read(filename, objname))
        return True

    def compute(
        self,
        img: ImageLike,
        winStride: OptionalSize = None,
        padding: OptionalSize = None,
        locations: ArrayLike | None = None,
    ) -> NDArray[np.float32]:
        """The descriptors of all windows, or of those at `locations`, end to end.

        A location outside the padded image gives zeros.
        """
        pixels, window = as_pixels(img), self.winSize
        size = _size_of(pixels)
        stride, border = self._spacing(winStride, padding, self.cellSize)
        corners = rows_of("locations", locations, 2)
        if not len(corners):
            corners = every_corner(size, window, stride, border)
        if not (len(corners) and pixels.size):
            raise Error(f"the image is {size}, which is smaller than winSize {window}")
        inside = fit_inside(corners, size, window, border)
        described = describe(pixels, self._descriptor, window, corners[inside])
        if inside.all():
            return described.ravel()
        rows = np.zeros((len(corners), described.shape[1]), np.float32)
        rows[inside] = described
        return rows.ravel()

    @none_is_default
    def detect(
        self,
        img: ImageLike,
        hitThreshold: float = 0.0,
        winStride: OptionalSize = None,
        padding: OptionalSize = None,
        searchLocations: ArrayLike | None = None,
    ) -> Found:
        """The x and y of the windows that reach the threshold at one scale, and their scores."""
        pixels = as_pixels(img)
        stride, border = self._spacing(winStride, padding, self.cellSize)
        corners = rows_of("searchLocations", searchLocations, 2)
        if not len(corners):
            corners, scores, _ = self._scan(pixels, [1.0], stride, border, hitThreshold)
            return as_found(corners, scores)
        if self._detector_or_warning(stacklevel=3) is None or not pixels.size:
            return (), ()
        corners = corners[fit_inside(corners, _size_of(pixels), self.winSize, border)]
        described = describe(pixels, self._descriptor, self.winSize, corners)
        weights, bias = np.split(self._coefficients, [described.shape[1]])
        scores = (described @ weights + bias.sum()).astype(np.float64)
        hits = scores >= hitThreshold
        return as_found(corners[hits], scores[hits])

    @none_is_default
    def detectMultiScale(
        self,
        img: ImageLike,
        hitThreshold: float = 0.0,
        winStride: OptionalSize = None,
        padding: OptionalSize = None,
        scale: float = 1.05,
        groupThreshold: float = 2.0,
        useMeanshiftGrouping: bool = False,
        *,
        finalThreshold: float | None = None,
    ) -> Found:
        """Grouped windows at all scales as x, y, width, height, and their scores.

        `finalThreshold` is the name of `groupThreshold` in early releases of OpenCV 4.
        """
        pixels = as_pixels(img)
        size = _size_of(pixels)
        least = groupThreshold if finalThreshold is None else finalThreshold
        if not (math.isfinite(scale) and math.isfinite(least)):
            raise Error(f"scale and groupThreshold must be finite, not {scale} and {least}")
        stride, border = self._spacing(winStride, padding, self.blockStride)
        levels = self._scales(size, float(scale))
        corners, scores, scales = self._scan(pixels, levels, stride, border, hitThreshold)
        windows = np.hstack([corners, np.broadcast_to(self.winSize, corners.shape)])
        rects = np.rint(windows * scales[:, None]).astype(np.int64)
        if useMeanshiftGrouping:
            rects, scores = group_by_mean_shift(rects, scores, scales, least, self.winSize)
        else:
            rects, scores = group_scored(rects, scores, int(least))
        return as_found(*_clipped(rects, scores, size))

    def _spacing(
        self, stride: OptionalSize, padding: OptionalSize, usual: Size
    ) -> tuple[Size, Size]:
        """The stride, and the padding rounded up to the grid that windows and blocks share."""
        steps, pads = _size_or_zero("winStride", stride), _size_or_zero("padding", padding)
        steps = steps if any(steps) else usual
        if min(steps) < 1:
            raise Error(f"winStride must be positive both ways, not {stride}")
        if max(pads) > _LARGEST_PADDING:
            raise Error(f"padding may be at most {_LARGEST_PADDING}, not {padding}")
        units = map(math.gcd, steps, self.blockStride)
        # OpenCV's own rounding, which gives a multiple only of a power of two.
        x, y = ((max(pad, 0) + unit - 1) & -unit for pad, unit in zip(pads, units, strict=True))
        return steps, (x, y)

    def _scales(self, size: Size, step: float) -> list[float]:
        scales = [1.0]
        while step > 1 and len(scales) < self.nlevels:
            scale = scales[-1] * step
            if round(size[0] / scale) < self.winSize[0] or round(size[1] / scale) < self.winSize[1]:
                break
            scales.append(scale)
        return scales

    def _detector_or_warning(self, stacklevel: int) -> Detector | None:
        if self._detector is None:
            warnings.warn("nothing can be found before setSVMDetector()", stacklevel=stacklevel)
        return self._detector

    def _scan(
        self, pixels: Pixels, scales: list[float], stride: Size, padding: Size, threshold: float
    ) -> tuple[Integers, Doubles, Doubles]:
        """The corners in their levels, scores and scales of the hits, in OpenCV's order."""
        detector = self._detector_or_warning(stacklevel=4)
        if detector is None or not pixels.size:
            return np.empty((0, 2), np.int64), np.empty(0), np.empty(0)
        width, height = _size_of(pixels)
        levels = [_core.Level(scale=s, size=(round(width / s), round(height / s))) for s in scales]
        pyramid = _core.Pyramid(
            levels=levels, resampling=_core.Resampling.opencv, stride=stride, padding=padding
        )
        threshold = min(max(threshold, -_LARGEST_SCORE), _LARGEST_SCORE)
        hits = detector.core.scan(pixels, pyramid, _core.Options(threshold=threshold))
        x, y, scale = (hits["window"][name] for name in ("x", "y", "scale"))
        order = np.lexsort((x, y, scale))
        corners = np.column_stack([x, y]).astype(np.int64)
        return corners[order], hits["score"][order].astype(np.float64), scale[order]
