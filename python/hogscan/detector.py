"""Detectors, and loading them."""

import errno
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hogscan import _core
from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.checks import names, number
from hogscan.descriptors import DalalTriggs, Descriptor, descriptor_from_core
from hogscan.detections import Detections
from hogscan.io.files import PathLike, replacing
from hogscan.io.images import ImageLike, as_pixels
from hogscan.linear import linear_template
from hogscan.model import Template
from hogscan.options import Settings, options_to_core
from hogscan.verifier import Verifier

if TYPE_CHECKING:
    from concurrent.futures import Executor

_BUILT_IN = Path(__file__).with_name("models")


def _with_sound_text(core: _core.Detector, source: str) -> _core.Detector:
    """The core carries the label and the report as bytes, without reading them."""
    try:
        _, report = core.model.labels, json.loads(core.model.report or "{}")
    except UnicodeDecodeError:
        raise Error(f"{source}: the label or the report is not UTF-8") from None
    except (ValueError, RecursionError):
        report = None
    if not isinstance(report, dict):
        raise Error(f"{source}: the report is not a JSON object")
    return core


class Detector:
    """Templates that share one descriptor, pyramid and suppression.

    A detector never changes: threads may share it, it pickles, and it works after `fork`.
    """

    __slots__ = ("_core", "_labels", "_settings")

    def __init__(
        self,
        descriptor: Descriptor,
        templates: Sequence[Template],
        settings: Settings | None = None,
        label: str | Sequence[str] = "object",
        report: Mapping[str, Any] | None = None,
        verifier: Verifier | None = None,
        calibration: tuple[float, float] | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        labels = names("label", label)
        if len(set(labels)) < len(labels) or not set(thresholds or ()) <= set(labels):
            raise Error(f"each class needs a name of its own, which thresholds use; got {labels}")
        settings = settings or Settings()
        own = dict.fromkeys(labels, settings.threshold) | dict(thresholds or {})
        for template in templates:
            shape, grid = np.shape(template.weights), descriptor.shape(template.window)
            if len(shape) == 3 and shape != grid:
                raise Error(f"the window's grid is {grid}, but its weights are {shape}")
        own_size = max((template.size for template in templates), default=1)
        model = _core.Model(
            descriptor=descriptor.to_core(),
            templates=[template.to_core() for template in templates],
            settings=settings.to_core(own_size, min(descriptor.step)),
            labels=labels,
            thresholds=[number("a threshold", one) for one in own.values()] if thresholds else [],
            verifier=verifier and verifier.to_core(),
            calibration=calibration
            and _core.Calibration(slope=calibration[0], intercept=calibration[1]),
            report=json.dumps(dict(report or {})),
        )
        self._adopt(_core.Detector(model))

    def _adopt(self, core: _core.Detector) -> "Detector":
        self._core = core
        self._settings = Settings.from_core(core.model.settings)
        self._labels = np.array(core.model.labels, object)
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
        from hogscan.cv.conversion import from_opencv

        return Detector(*from_opencv(coefficients, window, descriptor, object_box))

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
    def labels(self) -> list[str]:
        """The names of its classes."""
        return list(self._labels)

    @property
    def label(self) -> str:
        """The name of its only class."""
        if len(self._labels) > 1:
            raise Error(f"this model has {len(self._labels)} classes; their names are in `labels`")
        return self.labels[0]

    @property
    def thresholds(self) -> dict[str, float]:
        """Each class's lowest score to report."""
        own = self._core.model.thresholds or [self._settings.threshold] * len(self._labels)
        return dict(zip(self._labels, own, strict=True))

    @property
    def verifier(self) -> Verifier | None:
        """The second stage; None for a linear model."""
        core = self._core.model.verifier
        return None if core is None else Verifier.from_core(core)

    @property
    def calibration(self) -> tuple[float, float] | None:
        """The slope and intercept that turn a score into the log-odds of being right."""
        core = self._core.model.calibration
        return None if core is None else (core.slope, core.intercept)

    @property
    def report(self) -> dict[str, Any]:
        """What the trainer chose, and the results on held-out pictures."""
        return dict(json.loads(self._core.model.report or "{}"))

    @property
    def core(self) -> _core.Detector:
        """The compiled scanner, for hogscan's own modules."""
        return self._core

    def replace(self, **changes: Any) -> "Detector":
        """A copy with other parts, as the constructor names them, or any field of the settings.

        Where the part that gives the scores changes, the calibration is dropped. A `threshold`
        replaces every class's own.
        """
        if "verifier" in changes or (
            changes.keys() & {"templates", "size_prior"} and self.verifier is None
        ):
            changes.setdefault("calibration", None)
        if changes.get("verifier", ...) is None and self.verifier and len(self._labels) > 1:
            # Only the verifier knew the classes.
            changes = {"label": "object", "threshold": self._settings.threshold} | changes
        parts = {
            name: changes.pop(name) if name in changes else getattr(self, name)
            for name in ("templates", "report", "verifier", "calibration")
        }
        labels = parts["label"] = names("label", changes.pop("label", self.labels))
        own = [] if "threshold" in changes else self._core.model.thresholds
        parts["thresholds"] = dict(zip(labels, own, strict=False)) | dict(
            changes.pop("thresholds", None) or {}
        )
        return Detector(self.descriptor, settings=replace(self.settings, **changes), **parts)

    def detect(self, image: ImageLike, *, features: bool = False, **options: Any) -> Detections:
        """Finds objects in an array, a Pillow image or a file.

        The options are the fields of `ScanOptions`: `threshold`, `min_size`, `region` and more.
        Those left unset come from `settings`. `features` also returns those of each detection.
        """
        if not isinstance(image, np.ndarray):
            options.pop("bgr", None)
        asked, pixels = options_to_core(options), as_pixels(image)
        boxes, scores, templates, windows, probabilities, classes, angles, confident = (
            self._core.detect_in_columns(pixels, asked)
        )
        return Detections(
            boxes,
            scores,
            templates,
            self._core.features(pixels, windows, asked) if features else None,
            probabilities,
            classes,
            self._labels.take(classes),
            angles,
            confident,
        )

    def detect_many(
        self, paths: Iterable[ImageLike], executor: "Executor | None" = None, **options: Any
    ) -> Iterator[Detections]:
        """Yields the result of `detect` for each picture in order, working on several at once.

        A bad file raises in its turn, or with `return_exceptions=True` yields its error.
        """
        from hogscan.batch.many import detect_many

        return detect_many(self.detect, paths, executor, **options)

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
        from hogscan.cv.conversion import to_opencv

        if self.verifier is not None:
            raise Error("OpenCV cannot run a verifier; train with verifier=False")
        if len(self._labels) > 1:
            raise Error("OpenCV's detector has one class; train with label=")
        to_opencv(self.descriptor, self.templates, self._settings.threshold, path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Detector.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        windows = ", ".join("{}x{}".format(*template.window) for template in self.templates)
        verified = "" if self.verifier is None else ", with a verifier"
        labels = ", ".join(map(repr, self._labels))
        return f"<Detector {labels}: {self.descriptor}, windows {windows}{verified}>"


def model_file(model: PathLike) -> Path:
    """The file of a built-in model's name, or else the one named."""
    built_in = {path.stem: path for path in sorted(_BUILT_IN.glob("*.hogscan"))}
    path = built_in.get(model, Path(model)) if isinstance(model, str) else Path(model)
    if not path.exists():
        message = f"No such model file (the built-in models are {', '.join(built_in)})"
        raise FileNotFoundError(errno.ENOENT, message, os.fspath(model))
    return path


def load(model: PathLike) -> Detector:
    """A built-in detector by its name, or the one in a model file."""
    path = model_file(model)
    try:
        core = _core.Detector.from_file(os.fsencode(path))
    except UnicodeDecodeError as error:  # The core's message holds a path that is not UTF-8.
        raise Error(os.fsdecode(error.object)) from None
    return Detector.__new__(Detector)._adopt(_with_sound_text(core, os.fspath(path)))
