"""What a scan can be told: a model's `Settings`, and the `ScanOptions` of one call.

Each field names its check, and reaches the core's struct and the command line under its own name.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from hogscan import _core
from hogscan.boxes import Box
from hogscan.checks import flag, known_options, names, number, pixel_corners, whole_number

Check = Callable[[str, Any], Any]


def _option(check: Check, default: Any = None, meaning: str = "", *, command: bool = True) -> Any:
    return field(default=default, metadata={"check": check, "meaning": meaning, "command": command})


def _checked(kind: "type[ScanOptions | Settings]", given: dict[str, Any]) -> dict[str, Any]:
    """The fields that are set."""
    declared = kind.__dataclass_fields__
    return {
        name: declared[name].metadata["check"](name, value)
        for name, value in given.items()
        if value is not None
    }


@dataclass
class ScanOptions:
    """The options of `Detector.detect`. Those left unset come from the model."""

    threshold: float | None = _option(number, None, "The lowest score to report.")
    min_size: float | None = _option(number, None, "The smallest object's height in pixels.")
    max_size: float | None = _option(number, None, "The largest object's height in pixels.")
    region: Box | None = _option(pixel_corners, None, "Search only this part of each picture.")  # noqa: RUF009
    scale_step: float | None = _option(number, None, "The ratio between pyramid levels.")
    stride: int | None = _option(whole_number, None, "Level pixels between windows.")
    padding: int | None = _option(
        whole_number, None, "Level pixels by which windows may pass the border."
    )
    overlap: float | None = _option(
        number, None, "Drop a box that shares more than this part with a stronger one."
    )
    only: list[str] | None = _option(names, None, "Report only this class; may be given again.")  # noqa: RUF009
    threads: int | None = _option(whole_number, None, "By default, all that this process may use.")
    bgr: bool = _option(flag, False, "An array's channels are in OpenCV's order.", command=False)
    exact: bool = _option(flag, False, "Take no approximate shortcuts.")
    reduction: int | None = _option(
        whole_number, None, "The picture was decoded this many times smaller.", command=False
    )


def options_to_core(given: dict[str, Any]) -> _core.Options:
    """From some fields of `ScanOptions`."""
    # For keywords, the binding's bind_struct makes a second object, which slows each scan.
    core = _core.Options()
    for name, value in _checked(ScanOptions, known_options(ScanOptions, given)).items():
        setattr(core, name, value)
    return core


@dataclass(frozen=True)
class Settings:
    """A model's defaults. `ScanOptions` explains those that a call can change.

    `min_size` defaults to the templates' own size and `stride` to the descriptor's step.
    `overlap` is for boxes of one class; `class_overlap` and `class_iou` are the parts of the
    smaller box and of their union that two of different classes may share.
    `averaging` moves each kept box to the score-weighted mean of the similar boxes that it
    suppressed. `grey` scans the luma of colour images. `size_prior` is added to a score for each
    doubling of the object's size over the template's, up to two either way. `border_prior` is
    added times the share of the object past one border, up to a third, and `grey_prior` in a
    picture without colour, as `grey_odds` is to a verifier's. `integer_gradients` and
    `early_rejection` are the shortcuts that `exact=True` turns off.
    """

    threshold: float = _option(number, 0.0)
    min_size: float | None = _option(number)
    max_size: float | None = _option(number)
    scale_step: float = _option(number, 1.05)
    stride: int | None = _option(whole_number)
    padding: int = _option(whole_number, 0)
    overlap: float = _option(number, 0.5)
    class_overlap: float = _option(number, 1.0)
    class_iou: float = _option(number, 1.0)
    averaging: bool = _option(flag, False)
    grey: bool = _option(flag, False)
    size_prior: float = _option(number, 0.0)
    border_prior: float = _option(number, 0.0)
    grey_prior: float = _option(number, 0.0)
    grey_odds: float = _option(number, 0.0)
    integer_gradients: bool = _option(flag, False)
    early_rejection: bool = _option(flag, True)

    def to_core(self, own_size: float, own_stride: int) -> _core.Settings:
        defaults = {"min_size": own_size, "stride": own_stride}
        return _core.Settings(**defaults | _checked(Settings, vars(self)))

    @staticmethod
    def from_core(core: _core.Settings) -> "Settings":
        values = {own.name: getattr(core, own.name) for own in fields(Settings)}
        values["max_size"] = core.max_size or None
        return Settings(**values)
