"""The layers of a verifier's networks."""

from dataclasses import dataclass

from hogscan._core import CHANNEL_GROUP
from hogscan.boxes import Size
from hogscan.verifier import BOX_OUTPUTS


@dataclass(frozen=True)
class Convolution:
    kernel: int
    stride: int
    channels: int


@dataclass(frozen=True)
class Shape:
    """After the convolutions come a fully connected layer of `hidden` values, and the outputs."""

    patch: Size
    context: float
    convolutions: tuple[Convolution, ...]
    hidden: int
    classes: int = 1
    turn_bins: int = 0

    @property
    def outputs(self) -> int:
        return BOX_OUTPUTS + self.classes + self.turn_bins


def _patch(short: int, long: int, aspect: float) -> Size:
    if aspect < 3 / 4:
        return short, long
    return (long, short) if aspect > 4 / 3 else (short, short)


def sieve_shape(aspect: float) -> Shape:
    """For all proposals: about a third of a million multiply-adds. `aspect` is the objects'."""
    layers = (Convolution(4, 2, 16), Convolution(3, 2, 32), Convolution(3, 1, 32))
    return Shape(_patch(24, 32, aspect), 0.25, layers, 64)


def _widened(patch: Size, context: float, plan: list[tuple[int, int, int]], width: float) -> Shape:
    def widened(channels: int) -> int:
        return max(int(channels * width) // CHANNEL_GROUP, 1) * CHANNEL_GROUP

    layers = tuple(Convolution(kernel, stride, widened(count)) for kernel, stride, count in plan)
    return Shape(patch, context, layers, widened(64))


def judge_shape(aspect: float, width: float) -> Shape:
    """For the few that pass the sieve: about two million multiply-adds, times `width` squared."""
    plan = [(4, 2, 16), (3, 2, 32), (3, 1, 48), (3, 2, 64), (3, 1, 96)]
    return _widened(_patch(40, 56, aspect), 0.3, plan, width)


def quick_shape(width: float, context: float) -> Shape:
    """For a short run, with no sieve: about one million, times `width` squared."""
    return _widened((32, 32), context, [(4, 2, 16), (3, 2, 32), (3, 1, 48), (3, 1, 48)], width)
