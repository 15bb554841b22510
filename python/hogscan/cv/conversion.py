"""A detector's parts from OpenCV's coefficients or files, and back."""

import os
from collections.abc import Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from hogscan._core import Error
from hogscan.boxes import Box, Size
from hogscan.cv import storage
from hogscan.cv.layout import from_opencv_order, to_opencv_order
from hogscan.cv.parameters import Parameters
from hogscan.descriptors import DalalTriggs, Descriptor
from hogscan.io.files import PathLike
from hogscan.model import Template


def from_opencv(
    coefficients: ArrayLike | PathLike,
    window: Size | None,
    descriptor: DalalTriggs | None,
    object_box: Box,
) -> tuple[DalalTriggs, list[Template]]:
    if isinstance(coefficients, str | os.PathLike):
        path = os.fspath(coefficients)
        if window is not None or descriptor is not None:
            raise Error(f"{path}: the file sets window and descriptor; leave them out")
        parameters, coefficients = storage.read(path)
        if not len(coefficients):
            raise Error(f"{path}: it was saved without an SVMDetector")
        window, descriptor = parameters.winSize, parameters.descriptor()
    descriptor = descriptor or DalalTriggs()
    window = Parameters.winSize if window is None else window
    weights, bias = from_opencv_order(coefficients, descriptor, window)
    return descriptor, [Template(window, weights, bias, object_box)]


def to_opencv(
    descriptor: Descriptor, templates: Sequence[Template], threshold: float, path: PathLike
) -> None:
    template = templates[0]
    parameters = Parameters.of(descriptor, template.window)
    if len(templates) > 1:
        raise Error(f"OpenCV takes one template, but this detector has {len(templates)}")
    shifted = replace(template, bias=template.bias - threshold)
    storage.write(path, parameters, to_opencv_order(shifted))
