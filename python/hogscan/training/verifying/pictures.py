"""Decoded pictures, kept as far as memory allows, since a network learns from each many times."""

import threading
from collections.abc import Sequence

from hogscan.io.images import Pixels, as_bytes, as_pixels
from hogscan.labels.scene import Scene


class Pictures:
    """The first to be read are kept: in turns over all, no others would be asked for sooner."""

    def __init__(self, scenes: Sequence[Scene], megabytes: float) -> None:
        self.scenes = scenes
        self._room = megabytes * 1e6
        self._kept: dict[int, Pixels] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.scenes)

    def __getitem__(self, index: int) -> Pixels:
        if (pixels := self._kept.get(index)) is None:
            pixels = as_pixels(as_bytes(self.scenes[index].image))
            with self._lock:
                if pixels.nbytes <= self._room and index not in self._kept:
                    self._kept[index] = pixels
                    self._room -= pixels.nbytes
        return pixels
