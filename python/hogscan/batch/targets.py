"""Where drawings go."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hogscan._core import Error
from hogscan.batch.sources import DRAWINGS_MARK, Source

_DRAWN_AS_NAMED = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff"})


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def with_drawings(sources: Sequence[Source], inputs: Sequence[Path], folder: Path) -> list[Source]:
    """Drawings keep their paths below the deepest folder that holds all inputs."""
    root = os.path.commonpath(
        [_absolute(path) if path.is_dir() else _absolute(path).parent for path in inputs]
    )
    names = [_absolute(source.path).relative_to(root) for source in sources]
    taken = set(names)
    placed = []
    for source, name in zip(sources, names, strict=True):
        if name.suffix.lower() not in ({".mp4"} if source.is_video else _DRAWN_AS_NAMED):
            while name in taken:
                name = name.with_name(name.name + (".mp4" if source.is_video else ".png"))
            taken.add(name)
        placed.append(replace(source, drawing=folder / name))
    return placed


def make_drawings_folder(folder: Path, inputs: Iterable[Path], sources: Iterable[Source]) -> None:
    real = folder.resolve()
    is_among_inputs = any(real.is_relative_to(path.resolve()) for path in inputs)
    if is_among_inputs and any(one.path.parent.resolve().is_relative_to(real) for one in sources):
        raise Error(f"{folder}: drawings could overwrite the inputs there; name a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    if is_among_inputs:
        (folder / DRAWINGS_MARK).touch()
