"""The same scene in other light, so that a model with colour channels does not lean on them."""

import numpy as np
from PIL import Image

from hogscan.boxes import Floats
from hogscan.descriptors import Descriptor, Felzenszwalb
from hogscan.io.images import Pixels

#: Of the examples, where the descriptor sees the light at all.
SHARE_RELIT = 0.6

_COLOUR_PENALTY = 1000
_LUMA = np.array([0.299, 0.587, 0.114])


def sees_light(descriptor: Descriptor) -> bool:
    """Plain HOG is normalised, and so nearly the same in any light."""
    return isinstance(descriptor, Felzenszwalb) and descriptor.colour


def channel_penalties(descriptor: Descriptor) -> Floats:
    """So high for colour that it is used only where shape leaves the question open."""
    return np.repeat([1.0, _COLOUR_PENALTY], [31, 4]) if sees_light(descriptor) else np.ones(1)


def relit(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """An 8-bit picture, made grey, dim, hazy or tinted."""
    mix, offsets = np.eye(3), np.zeros(3)
    match random.choice(["grey", "dim", "hazy", "tinted"], p=[0.34, 0.22, 0.22, 0.22]):
        case "grey":
            mix = np.tile(_LUMA, (3, 1))
        case "dim":
            mix *= random.uniform(0.2, 0.6)
        case "hazy":
            contrast = random.uniform(0.25, 0.6)
            mix, offsets = mix * contrast, offsets + (1 - contrast) * random.uniform(150, 255)
        case _:
            gains = random.uniform(0.45, 1, 3)
            mix *= gains / gains.max()
    matrix = tuple(np.column_stack([mix, offsets]).ravel().tolist())
    return np.asarray(Image.fromarray(pixels).convert("RGB").convert("RGB", matrix))
