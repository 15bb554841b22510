"""The files to scan."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from hogscan._core import Error
from hogscan.io.images import IMAGE_SUFFIXES

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mkv", ".mov",
     ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".webm", ".wmv", ".y4m"}
)  # fmt: skip
#: Marks a folder of drawings that lies among the inputs, so that no later run scans it.
DRAWINGS_MARK = ".hogscan-drawings"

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


def _under(folder: Path, report: Report, skipped: list[Path]) -> Iterator[Source]:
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
            else:
                skipped.append(path)


def find_sources(inputs: Iterable[Path], report: Report) -> tuple[list[Source], list[Path]]:
    """In the order given, with each folder sorted and each file once; and the files passed over."""
    skipped: list[Path] = []
    sources: dict[str, Source] = {}
    for path in inputs:
        if os.path.isdir(path):  # noqa: PTH112 (takes any text, however long)
            found = sorted(_under(path, report, skipped), key=lambda source: source.path)
        else:
            found = [Source(path, _is_video(path))]
        if not found:
            report(Error(f"{path}: there are no pictures or videos in this folder"))
        for source in found:
            sources.setdefault(identity(source.path), source)
    return list(sources.values()), skipped
