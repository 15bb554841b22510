"""Detectors, what they find, and their files."""

import errno
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.descriptors import (
    DalalTriggs,
    Descriptor,
    corners,
    descriptor_from_core,
    number,
    whole_number,
)
from hogscan.io.files import PathLike, replacing
from hogscan.io.images import ImageLike, as_pixels
from hogscan.linear import linear_template
from hogscan.model import Settings, Template
from hogscan.opencv_layout import from_opencv_order, to_opencv_order
from hogscan.suppression import suppress_sorted

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BUILT_IN = Path(__file__).with_name("models")
_FOUR_FLOATS = np.dtype((np.float32, 4))
# Past this many candidates, scanning again for the core's suppression is the quicker way.
_MANY_CANDIDATES = 50_000


def boxes_of(candidates: NDArray[np.void]) -> NDArray[np.float32]:
    """An (N, 4) view of the boxes in the core's records."""
    boxes: NDArray[np.float32] = candidates["box"].view(_FOUR_FLOATS)
    return boxes


def _with_sound_text(core: _core.Detector, source: str) -> _core.Detector:
    """The core carries the label and the report as bytes, without reading them."""
    try:
        _, report = core.model.label, json.loads(core.model.report or "{}")
    except UnicodeDecodeError:
        raise Error(f"{source}: the label or the report is not UTF-8") from None
    except (ValueError, RecursionError):
        report = None
    if not isinstance(report, dict):
        raise Error(f"{source}: the report is not a JSON object")
    return core


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` are (N, 4) pixel edges x0, y0, x1, y1, and `scores` (N,) fall.

    `templates` says which template found each. `features` has a row for each if they were asked
    for, filled up with zeros where templates differ in size. Iterating gives (box, score).
    """

    boxes: NDArray[np.float32]
    scores: NDArray[np.float32]
    templates: NDArray[np.int32] | None = field(default=None, repr=False)
    features: NDArray[np.float32] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[NDArray[np.float32], float]]:
        return zip(self.boxes, self.scores.tolist(), strict=True)


class Detector:
    """Templates that share one descriptor, pyramid and suppression.

    A detector never changes: threads may share it, it pickles, and it works after `fork`.
    """

    __slots__ = ("_core", "_settings")

    def __init__(
        self,
        descriptor: Descriptor,
        templates: Sequence[Template],
        settings: Settings | None = None,
        label: str = "object",
        report: Mapping[str, Any] | None = None,
    ) -> None:
        if not isinstance(label, str):
            raise Error(f"label must be text, not {label!r}")
        own_size = max((template.size for template in templates), default=1)
        model = _core.Model(
            descriptor.to_core(),
            [template.to_core() for template in templates],
            (settings or Settings()).to_core(descriptor, own_size),
            label,
            json.dumps(dict(report or {})),
        )
        self._adopt(_core.Detector(model))

    def _adopt(self, core: _core.Detector) -> "Detector":
        self._core = core
        self._settings = Settings.from_core(core.model.settings)
        return self

    @staticmethod
    def from_bytes(data: bytes) -> "Detector":
        """From the contents of a model file."""
        return Detector.__new__(Detector)._adopt(
            _with_sound_text(_core.Detector.from_bytes(bytes(data)), "the model")
        )

    @staticmethod
    def from_linear(
        coef: ArrayLike,
        intercept: ArrayLike = 0.0,
        *,
        descriptor: Descriptor,
        window: Size,
        object_box: Box = (0, 0, 0, 0),
        label: str = "object",
    ) -> "Detector":
        """From a two-class linear model that was fitted to `descriptor.compute_batch(windows)`."""
        template = linear_template(coef, intercept, descriptor, window, object_box)
        return Detector(descriptor, [template], label=label)

    @staticmethod
    def from_opencv(
        coefficients: ArrayLike | PathLike,
        *,
        window: Size | None = None,
        descriptor: DalalTriggs | None = None,
        object_box: Box = (0, 0, 0, 0),
    ) -> "Detector":
        """From what `cv2.HOGDescriptor.setSVMDetector` takes, or a file that its `save` wrote.

        `window` and `descriptor` default to the file's, or to those of `cv2.HOGDescriptor()`.
        OpenCV does not say where the object lies, so boxes are whole windows unless `object_box`
        is given.
        """
        if isinstance(coefficients, str | os.PathLike):
            from hogscan import opencv_file

            path = os.fspath(coefficients)
            if window is not None or descriptor is not None:
                raise Error(f"{path}: the file sets window and descriptor; leave them out")
            parameters, coefficients = opencv_file.read(path)
            if not len(coefficients):
                raise Error(f"{path}: it was saved without an SVMDetector")
            window, descriptor = parameters.winSize, parameters.descriptor()
        descriptor = descriptor or DalalTriggs()
        window = (64, 128) if window is None else window
        weights, bias = from_opencv_order(coefficients, descriptor, window)
        return Detector(descriptor, [Template(window, weights, bias, object_box)])

    @property
    def descriptor(self) -> Descriptor:
        return descriptor_from_core(self._core.model.descriptor)

    @property
    def templates(self) -> tuple[Template, ...]:
        descriptor = self.descriptor
        return tuple(Template.from_core(core, descriptor) for core in self._core.model.templates)

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def label(self) -> str:
        """The name of what it finds."""
        return self._core.model.label

    @property
    def report(self) -> dict[str, Any]:
        """What the trainer chose, and the results on held-out pictures."""
        return dict(json.loads(self._core.model.report or "{}"))

    @property
    def core(self) -> _core.Detector:
        """The compiled scanner, for hogscan's own modules."""
        return self._core

    def replace(self, **changes: Any) -> "Detector":
        """A copy with other `templates`, `label` or `report`, or any field of the settings."""
        parts = {
            name: changes.pop(name, getattr(self, name))
            for name in ("templates", "label", "report")
        }
        return Detector(self.descriptor, settings=replace(self.settings, **changes), **parts)

    def detect(
        self,
        image: ImageLike,
        *,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        region: Box | None = None,
        scale_step: float | None = None,
        stride: int | None = None,
        padding: int | None = None,
        overlap: float | None = None,
        threads: int | None = None,
        bgr: bool = False,
        exact: bool = False,
        features: bool = False,
    ) -> Detections:
        """Finds objects in an array, a Pillow image or a file. Unset options come from `settings`.

        Args:
            threshold: the lowest score to report.
            min_size, max_size: the range of object heights in pixels. A `min_size` below the
                templates' own size enlarges the image.
            region: search only this x0, y0, x1, y1.
            scale_step: the ratio between pyramid levels.
            stride: level pixels between windows.
            padding: level pixels by which windows may pass the border.
            overlap: drop a box that shares more than this part of the smaller box with a
                stronger one; 1 keeps every window.
            threads: by default, as many as this process may use.
            bgr: the array's channels are in OpenCV's order.
            exact: take no approximate shortcuts.
            features: also return the features of each detection's window.
        """
        pixels = as_pixels(image)
        options = _core.Options(
            None if threshold is None else number("threshold", threshold),
            None if min_size is None else number("min_size", min_size),
            None if max_size is None else number("max_size", max_size),
            None if region is None else corners("region", region),
            None if scale_step is None else number("scale_step", scale_step),
            None if stride is None else whole_number("stride", stride),
            None if padding is None else whole_number("padding", padding),
            None if overlap is None else number("overlap", overlap),
            None if threads is None else whole_number("threads", threads),
            bool(bgr) and isinstance(image, np.ndarray),
            bool(exact),
        )
        found = self._core.candidates(pixels, options)
        limit = self._settings.overlap if overlap is None else float(overlap)
        if len(found) > _MANY_CANDIDATES and limit < 1 and not features:
            del found  # Freed before the second scan.
            final = self._core.detect(pixels, options)
            return Detections(
                boxes_of(final).copy(), final["score"].copy(), final["template_index"].copy()
            )
        scores = found["score"]
        kept, boxes = suppress_sorted(boxes_of(found), scores, limit, self._settings.averaging)
        height, width = pixels.shape[:2]
        windows = found["window"][kept]
        return Detections(
            np.minimum(np.maximum(boxes, 0), (width, height, width, height)).astype(
                np.float32, "C"
            ),
            scores[kept],
            windows["template_index"].copy(),
            self._core.features(pixels, windows, options) if features else None,
        )

    def detect_many(
        self, paths: Iterable[ImageLike], executor: "Executor | None" = None, **options: Any
    ) -> Iterator[Detections]:
        """Yields the result of `detect` for each picture in order, working on several at once.

        A bad file raises in its turn, or with `return_exceptions=True` yields its error.
        """
        from hogscan.batch.many import detect_many

        return detect_many(self, paths, executor, **options)

    def to_bytes(self) -> bytes:
        """The contents of its model file."""
        return self._core.model.serialise()

    def save(self, path: PathLike) -> None:
        """Writes the model file. If that fails, a file that was there stays whole."""
        data = self.to_bytes()
        with replacing(path) as file:
            file.write(data)

    def to_opencv(self, path: PathLike) -> None:
        """Writes a YAML, XML or JSON file that `cv2.HOGDescriptor` loads.

        The threshold goes into the bias, so that OpenCV's default `hitThreshold` stands for it.
        """
        from hogscan import opencv_file
        from hogscan.opencv_parameters import Parameters

        template, *others = self.templates
        parameters = Parameters.of(self.descriptor, template.window)
        if others:
            raise Error(f"OpenCV takes one template, but this detector has {1 + len(others)}")
        shifted = replace(template, bias=template.bias - self._settings.threshold)
        opencv_file.write(path, parameters, to_opencv_order(shifted))

    def __reduce__(self) -> tuple[Any, ...]:
        return Detector.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        windows = ", ".join("{}x{}".format(*template.window) for template in self.templates)
        return f"<Detector {self.label!r}: {self.descriptor}, windows {windows}>"


def load(model: PathLike) -> Detector:
    """A built-in detector by its name, or the one in a model file."""
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.hogscan"))}
    path = built_in.get(model, Path(model)) if isinstance(model, str) else Path(model)
    if not path.exists():
        message = f"No such model file (the built-in models are {', '.join(built_in)})"
        raise FileNotFoundError(errno.ENOENT, message, os.fspath(model))
    return Detector.__new__(Detector)._adopt(
        _with_sound_text(_core.Detector.from_file(os.fsencode(path)), os.fspath(path))
    )
