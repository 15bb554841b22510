"""Decoded pictures, kept as far as memory allows, since a network learns from each many times."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from hogscan.io.images import Pixels, as_bytes, as_pixels
from hogscan.labels.scene import Scene
from hogscan.training.balance import balancing_weights
from hogscan.training.workers import Workers


class Pictures:
    """The first to be read are kept: in turns over all, no others would be asked for sooner."""

    def __init__(self, scenes: Sequence[Scene], megabytes: float, shrink: int = 1) -> None:
        """Pixels and boxes are given `shrink` times smaller."""
        self.scenes = [
            replace(s, boxes=s.boxes / shrink, ignored=s.ignored / shrink) for s in scenes
        ]
        self._shrink = shrink
        self._room = megabytes * 1e6
        self._kept: dict[int, Pixels] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.scenes)

    def __getitem__(self, index: int) -> Pixels:
        if (pixels := self._kept.get(index)) is None:
            pixels = as_bytes(self.scenes[index].image)
            if self._shrink > 1:
                pixels = np.asarray(Image.fromarray(pixels).reduce(self._shrink))
            pixels = as_pixels(pixels)
            with self._lock:
                if pixels.nbytes <= self._room and index not in self._kept:
                    self._kept[index] = pixels
                    self._room -= pixels.nbytes
        return pixels

    def decoded_sample(self, most_pixels: float, workers: Workers) -> list[Scene]:
        """Decoded scenes from all over the set. Those with the rarest classes come first."""
        rarities = [own.max(initial=0.5) for own in balancing_weights(self.scenes)]
        order = np.argsort(np.random.default_rng(0).random(len(self)) / rarities).tolist()
        order.insert(0, order.pop(order.index(int(np.argmax(rarities)))))
        chosen, pixels = {}, 0
        for index, image in zip(order, workers.map_here(self.__getitem__, order), strict=True):
            chosen[index] = replace(self.scenes[index], image=image)
            if (pixels := pixels + image.shape[0] * image.shape[1]) > most_pixels:
                break
        return [chosen[index] for index in sorted(chosen)]
