"""The files to scan, where their drawings go, and the check that no input is overwritten."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from hogscan._core import Error
from hogscan.images import IMAGE_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mkv", ".mov",
     ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
)  # fmt: skip
#: Marks a folder of drawings that lies among the inputs, so that no later run scans it.
DRAWINGS_MARK = ".hogscan-drawings"
_DRAWN_AS_NAMED = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff"})

Report = Callable[[Exception], None]


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    is_video: bool
    drawing: Path | None = None


def identity(path: str | Path) -> str:
    """Equal for the spellings of one path, also after it was written out as UTF-8."""
    return os.path.abspath(path).encode(errors="backslashreplace").decode()  # noqa: PTH100


def _is_video(path: Path) -> bool:
    """By content. Whatever is wrong with the file is reported when its turn comes."""
    try:
        if not path.is_file():
            return False
        with Image.open(path) as picture:
            return picture.format == "MPEG"  # Pillow recognises it, but cannot decode it.
    except UnidentifiedImageError:
        return True
    except Exception:  # Pillow's decoders raise many kinds.
        return False


def _under(folder: Path, report: Report) -> Iterator[Source]:
    for parent, folders, names in os.walk(folder, onerror=report):
        if DRAWINGS_MARK in names and Path(parent) != folder:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() in IMAGE_SUFFIXES:
                yield Source(path, False)
            elif path.suffix.lower() in VIDEO_SUFFIXES:
                yield Source(path, _is_video(path))


def find_sources(inputs: Iterable[Path], report: Report) -> list[Source]:
    """In the order given, with each folder sorted and each file once."""
    sources: dict[str, Source] = {}
    for path in inputs:
        if os.path.isdir(path):  # noqa: PTH112 (takes any text, however long)
            found = sorted(_under(path, report), key=lambda source: source.path)
        else:
            found = [Source(path, _is_video(path))]
        if not found:
            report(Error(f"{path}: there are no pictures or videos in this folder"))
        for source in found:
            sources.setdefault(identity(source.path), source)
    return list(sources.values())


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


def _inode(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def refuse_overwriting(inputs: Iterable[Path], targets: Iterable[Path]) -> None:
    """Compares files and not names, which sees through links."""
    existing = {inode: target for target in targets if (inode := _inode(target))}
    for path in inputs if existing else ():
        if (inode := _inode(path)) and inode in existing:
            raise Error(f"{existing[inode]}: writing there would overwrite the input {path}")
