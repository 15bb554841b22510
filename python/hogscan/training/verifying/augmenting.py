"""Other light, colour and occlusion for patches, so that a network depends on none of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from hogscan._core import ACTIVATION_ONE, PATCH_DEVIATION, PATCH_ZERO
from hogscan.training.network.layers import Values

_LUMA = np.array([[0.299], [0.587], [0.114]])
_SHARE_DRAWN = 0.07
_LONGEST_MOVE = 2
_SHARE_COVERED, _WIDEST_COVER = 0.3, 0.42


@dataclass(frozen=True)
class Variety:
    #: From 0 to 1: how often patches are covered, cut by a border, or slightly turned.
    hardship: float
    share_grey: float
    #: From 0 to 1: how far hues are changed.
    recolouring: float
    drawings: bool
    #: Above 0, a run ends on twins that differ in light and place; this weighs their agreement.
    consistency: float
    #: The optimiser's. Long steps keep a network from learning a few objects by heart.
    longest_step: float


def _colour_changes(count: int, variety: Variety, random: np.random.Generator) -> Values:
    """For each patch, a matrix that a pixel is multiplied by."""
    saturations = random.uniform(0.5, 1.5, (count, 1, 1))
    colours = saturations * np.eye(3) + (1 - saturations) * _LUMA
    colours += random.normal(0, 0.05 * variety.recolouring, colours.shape)
    colours *= np.exp(random.normal(0, 0.2 * variety.recolouring, (count, 1, 3)))
    colours[random.random(count) < variety.share_grey] = _LUMA
    changes = np.tile(np.eye(4), (count, 1, 1))
    changes[:, :3, :3] = colours * np.exp(random.normal(0, 0.1, (count, 1, 1)))
    return np.asarray(changes / PATCH_DEVIATION, np.float32)


def _cover(patches: NDArray[np.uint8], share: float, random: np.random.Generator) -> None:
    """Puts a part of its neighbour over some patches."""
    covered = np.flatnonzero(random.random(len(patches)) < share)
    size = np.array(patches.shape[1:3])
    sides = (random.uniform(0.15, _WIDEST_COVER, (len(covered), 2)) * size).astype(int)
    places, sources = random.integers(size - sides + 1, size=(2, *sides.shape)).tolist()
    for index, (h, w), (y, x), (v, u) in zip(covered, sides.tolist(), places, sources, strict=True):
        patches[index, y : y + h, x : x + w] = patches[index - 1, v : v + h, u : u + w]


def _draw(patches: NDArray[np.uint8], random: np.random.Generator) -> None:
    """Turns some patches into ink on paper: lines where they are darker than their surroundings."""
    for index in np.flatnonzero(random.random(len(patches)) < _SHARE_DRAWN):
        patch, pen = patches[index], random.uniform(0.012, 0.035) * patches.shape[2]
        is_inside = patch[..., 3] == PATCH_ZERO
        luma = patch[..., :3] @ _LUMA[:, 0]
        darkness = (gaussian_filter(luma, 2 * pen) - gaussian_filter(luma, pen))[is_inside]
        if darkness.size and darkness.std() > 0:
            cut = np.quantile(darkness, random.uniform(0.7, 0.88))
            ink = expit((darkness - cut) / darkness.std() * random.uniform(3, 8))
            paper = PATCH_ZERO + PATCH_DEVIATION * (ink.mean() - ink) / max(ink.std(), 0.05)
            patch[is_inside, :3] = paper.clip(0, ACTIVATION_ONE)[:, None]


def disguise(patches: NDArray[np.uint8], variety: Variety, random: np.random.Generator) -> None:
    _cover(patches, _SHARE_COVERED * variety.hardship, random)
    if variety.drawings:
        _draw(patches, random)


def make_twins(patches: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.intp]:
    """Every second patch becomes the one before it, moved a little. Returns each move, x then y.

    A network with strides would otherwise change its answer with every pixel that a box moves.
    """
    moves = np.zeros((len(patches), 2), np.intp)
    moves[1::2] = random.integers(-_LONGEST_MOVE, _LONGEST_MOVE + 1, (len(patches) // 2, 2))
    height, width = patches.shape[1:3]
    around = (_LONGEST_MOVE, _LONGEST_MOVE)
    padded = np.pad(patches[::2], [(0, 0), around, around, (0, 0)], "edge")
    for twin, source, (x, y) in zip(
        patches[1::2], padded, _LONGEST_MOVE - moves[1::2], strict=True
    ):
        twin[...] = source[y : y + height, x : x + width]
    return moves


def recoloured(patches: NDArray[np.uint8], variety: Variety, random: np.random.Generator) -> Values:
    """As a network learns from them: floats around 0."""
    pixels: Values = patches.reshape(len(patches), -1, 4).astype(np.float32)
    pixels -= PATCH_ZERO
    pixels = (pixels @ _colour_changes(len(patches), variety, random)).reshape(len(patches), -1)
    # A bend in the tones, as another gamma gives.
    bent = pixels * random.uniform(-0.08, 0.08, (len(patches), 1)).astype(np.float32)
    bent += 1
    bent *= pixels
    return np.asarray(bent)
