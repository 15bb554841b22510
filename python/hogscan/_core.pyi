from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.floating[Any]]
_Offsets = NDArray[np.int32]
_Size = tuple[int, int]
_Box = tuple[float, float, float, float]

MAX_PIXELS: float
CHANNEL_GROUP: int
ACTIVATION_ONE: int
LARGEST_ACTIVATION: float
PATCH_ZERO: int
PATCH_DEVIATION: int
WINDOW: np.dtype[np.void]

class Error(ValueError): ...
class Cancelled(Exception): ...

class _Struct:
    def __init__(self, **fields: Any) -> None: ...

class StopFlag:
    def set(self) -> None: ...
    def watch(self) -> None: ...

def version() -> str: ...
def available_targets() -> list[str]: ...
def active_target() -> str: ...
def set_target(name: str, /) -> None: ...
def default_threads() -> int: ...
def unbind_thread() -> None: ...
def to_bytes(image: NDArray[Any], /) -> NDArray[np.uint8]: ...

class Normalisation:
    __members__: ClassVar[dict[str, Normalisation]]
    name: str

class DalalTriggs(_Struct):
    cell: _Size
    block: _Size
    block_stride: _Size
    bins: int
    signed: bool
    gamma: bool
    sigma: float
    normalisation: Normalisation
    clip: float

class Felzenszwalb(_Struct):
    cell: int
    colour: bool

def grid_shape(descriptor: DalalTriggs | Felzenszwalb, size: _Size, /) -> tuple[int, int, int]: ...
def compute(
    descriptor: DalalTriggs | Felzenszwalb, image: NDArray[Any], /
) -> NDArray[np.float32]: ...

class Stage(_Struct):
    row: int
    intercept: float
    slope: float

class Template(_Struct):
    window: _Size
    object_box: _Box
    size: float
    weights: NDArray[np.float32]
    bias: float
    stages: list[Stage]
    class_index: int
    angle: float

class Settings(_Struct):
    def __getattr__(self, name: str) -> Any: ...

class Layer(_Struct):
    kernel: _Size
    stride: int
    weights: NDArray[np.float32]
    biases: NDArray[np.float32]

class PatchShape(_Struct):
    size: _Size
    context: float

class Network(_Struct):
    patch: PatchShape
    layers: list[Layer]

class Look(_Struct): ...

class Verifier(_Struct):
    networks: list[Network]
    looks: list[Look]
    merge_iou: float
    linear_weight: float
    turn_bins: int
    support: float

class Calibration(_Struct):
    slope: float
    intercept: float

class Model(_Struct):
    verifier: Verifier | None
    calibration: Calibration | None
    descriptor: DalalTriggs | Felzenszwalb
    templates: list[Template]
    settings: Settings
    labels: list[str]
    thresholds: list[float]
    report: str
    def serialise(self) -> bytes: ...

class Options(_Struct): ...

class Resampling:
    antialiased: ClassVar[Resampling]
    opencv: ClassVar[Resampling]

class Level(_Struct): ...
class Pyramid(_Struct): ...

class Detector:
    model: Model
    def __init__(self, model: Model, /) -> None: ...
    @staticmethod
    def from_file(path: bytes, /) -> Detector: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Detector: ...
    def detect(self, image: NDArray[Any], options: Options, /) -> NDArray[np.void]: ...
    def detect_in_columns(
        self, image: NDArray[Any], options: Options, /
    ) -> tuple[
        NDArray[np.float32],  # Boxes.
        NDArray[np.float32],  # Scores.
        NDArray[np.int32],  # Templates.
        NDArray[np.void],  # Windows.
        NDArray[np.float32] | None,  # Probabilities.
        NDArray[np.int32],  # Classes.
        NDArray[np.float32],  # Angles.
        NDArray[np.bool_],  # Which are confident.
    ]: ...
    def candidates(self, image: NDArray[Any], options: Options, /) -> NDArray[np.void]: ...
    def scan(
        self, image: NDArray[Any], pyramid: Pyramid, options: Options, /
    ) -> NDArray[np.void]: ...
    def features(
        self, image: NDArray[Any], windows: NDArray[np.void], options: Options, /
    ) -> NDArray[np.float32]: ...
    def task_times(
        self, image: NDArray[Any], options: Options, /
    ) -> tuple[list[float], list[float]]: ...
    def layout(self, image: _Size, options: Options, /) -> NDArray[np.void]: ...
    def boxes_of(self, windows: NDArray[np.void], /) -> NDArray[np.void]: ...
    def priors_of(self, windows: NDArray[np.void], /) -> NDArray[np.float32]: ...
    def window_on(self, box: _Box, template_index: int, /) -> NDArray[np.void]: ...
    def proposals(
        self, image: NDArray[Any], merge_iou: float, options: Options, /
    ) -> NDArray[np.void]: ...
    def sifted(
        self, image: NDArray[Any], merge_iou: float, options: Options, /
    ) -> NDArray[np.void]: ...

def cut_patches(
    image: NDArray[Any], shape: PatchShape, places: _Floats, /
) -> NDArray[np.uint8]: ...
def add_product(
    left: _Floats, rows: _Offsets, terms: _Offsets, right: _Floats, out: _Floats, out_rows: _Offsets
) -> None: ...
def normalise(values: _Floats, parameters: _Floats, moments: _Floats) -> NDArray[np.float32]: ...
def normalise_backward(
    values: _Floats, parameters: _Floats, moments: _Floats, gradient: _Floats
) -> NDArray[np.float32]: ...
