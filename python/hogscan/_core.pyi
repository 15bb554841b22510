from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

_Size = tuple[int, int]
_Box = tuple[float, float, float, float]

MAX_PIXELS: float
WINDOW: np.dtype[np.void]

class Error(ValueError): ...

def version() -> str: ...
def available_targets() -> list[str]: ...
def active_target() -> str: ...
def set_target(name: str, /) -> None: ...
def default_threads() -> int: ...

class Normalisation:
    __members__: ClassVar[dict[str, Normalisation]]
    name: str

class DalalTriggs:
    cell: _Size
    block: _Size
    block_stride: _Size
    bins: int
    signed: bool
    gamma: bool
    sigma: float
    normalisation: Normalisation
    clip: float
    def __init__(
        self,
        cell: _Size,
        block: _Size,
        block_stride: _Size,
        bins: int,
        signed: bool,
        gamma: bool,
        sigma: float,
        normalisation: Normalisation,
        clip: float,
        /,
    ) -> None: ...

class Felzenszwalb:
    cell: int
    colour: bool
    def __init__(self, cell: int, colour: bool, /) -> None: ...

def grid_shape(descriptor: DalalTriggs | Felzenszwalb, size: _Size, /) -> tuple[int, int, int]: ...
def compute(
    descriptor: DalalTriggs | Felzenszwalb, image: NDArray[Any], /
) -> NDArray[np.float32]: ...

class Stage:
    row: int
    intercept: float
    slope: float
    def __init__(self, row: int, intercept: float, slope: float, /) -> None: ...

class Template:
    window: _Size
    object_box: _Box
    size: float
    weights: NDArray[np.float32]
    bias: float
    stages: list[Stage]
    def __init__(
        self,
        window: _Size,
        object_box: _Box,
        size: float,
        weights: NDArray[np.float32],
        bias: float,
        stages: Sequence[Stage],
        /,
    ) -> None: ...

class Settings:
    threshold: float
    min_size: float
    max_size: float
    scale_step: float
    stride: int
    padding: int
    overlap: float
    averaging: bool
    grey: bool
    size_prior: float
    def __init__(
        self,
        threshold: float,
        min_size: float,
        max_size: float,
        scale_step: float,
        stride: int,
        padding: int,
        overlap: float,
        averaging: bool,
        grey: bool,
        size_prior: float,
        /,
    ) -> None: ...

class Model:
    descriptor: DalalTriggs | Felzenszwalb
    templates: list[Template]
    settings: Settings
    label: str
    report: str
    def __init__(
        self,
        descriptor: DalalTriggs | Felzenszwalb,
        templates: Sequence[Template],
        settings: Settings,
        label: str,
        report: str,
        /,
    ) -> None: ...
    def serialise(self) -> bytes: ...

class Options:
    def __init__(
        self,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        region: _Box | None = None,
        scale_step: float | None = None,
        stride: int | None = None,
        padding: int | None = None,
        overlap: float | None = None,
        threads: int | None = None,
        bgr: bool = False,
        exact: bool = False,
        strongest: int = 0,
    ) -> None: ...

class Resampling:
    antialiased: ClassVar[Resampling]
    opencv: ClassVar[Resampling]

class Level:
    def __init__(self, scale: float, size: _Size, /) -> None: ...

class ScanPlan:
    def __init__(
        self,
        levels: Sequence[Level],
        resampling: Resampling,
        stride: _Size,
        padding: _Size,
        threshold: float,
        /,
    ) -> None: ...

class Detector:
    model: Model
    def __init__(self, model: Model, /) -> None: ...
    @staticmethod
    def from_file(path: bytes, /) -> Detector: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Detector: ...
    def detect(self, image: NDArray[Any], options: Options, /) -> NDArray[np.void]: ...
    def candidates(self, image: NDArray[Any], options: Options, /) -> NDArray[np.void]: ...
    def scan(self, image: NDArray[Any], plan: ScanPlan, /) -> NDArray[np.void]: ...
    def features(
        self, image: NDArray[Any], windows: NDArray[np.void], options: Options, /
    ) -> NDArray[np.float32]: ...
    def task_times(
        self, image: NDArray[Any], options: Options, /
    ) -> tuple[list[float], list[float]]: ...
