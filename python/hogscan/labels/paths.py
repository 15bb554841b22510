"""Paths as other machines wrote them, and the usual folders of a data set."""

import os
import unicodedata
from collections.abc import Container, Iterable, Iterator
from pathlib import Path, PurePosixPath

LABEL_FOLDERS = ("annotations", "annots", "annotation", "labels", "xml", "xmls")
IMAGE_FOLDERS = ("images", "jpegimages", "img", "imgs")


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take to be the same, or that look the same."""
    return unicodedata.normalize("NFC", name).casefold().replace("\N{NO-BREAK SPACE}", " ")


def portable(name: str) -> PurePosixPath:
    return PurePosixPath(name.strip().replace("\\", "/"))


def normalised(path: Path) -> Path:
    """Absolute and without `..`, but with links unresolved: their names carry the layout."""
    return Path(os.path.normpath(path.absolute()))


def subfolder(folder: Path, names: Iterable[str]) -> Path | None:
    """The first of these that `folder` holds, in any case."""
    held = {folded(path.name): path for path in sorted(folder.iterdir())}
    return next((held[name] for name in names if name in held and held[name].is_dir()), None)


def in_any_case(path: Path) -> Path | None:
    """The existing path that Windows would take this one for."""
    found = Path()
    for part in path.parts:
        if os.path.exists(found / part):  # noqa: PTH110 (takes any text, however long)
            found /= part
        elif found.is_dir() and (twin := subfolder(found, [folded(part)])):
            found = twin
        else:
            return None
    return found


def counterpart(folder: Path, own: tuple[str, ...], other: tuple[str, ...]) -> Path | None:
    """The existing `set/images/train/day` for `set/labels/train/day`, or the other way."""
    folder = normalised(folder)
    for level in (folder, *folder.parents):
        twin = folded(level.name) in own and subfolder(level.parent, other)
        if twin and (found := in_any_case(twin / folder.relative_to(level))) and found.is_dir():
            return found
    return None


def files_in(folder: Path, suffixes: Container[str]) -> list[Path]:
    """Sorted, and without hidden files such as macOS's `._` copies."""
    named = (path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    return sorted(path for path in named if not path.name.startswith(".") and not path.is_dir())


def _folders_below(folder: Path, entered: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if any(earlier.is_relative_to(real) for earlier in entered):
        return  # A link back to where the walk has been.
    yield folder
    with os.scandir(folder) as items:
        names = [item.name for item in items if item.is_dir() and not item.name.startswith(".")]
    for name in names:
        yield from _folders_below(folder / name, (*entered, real))


def files_below(folder: Path, suffixes: Container[str]) -> list[Path]:
    """As `files_in`, at any depth and through linked folders, of which sets are often made."""
    return sorted(path for one in _folders_below(folder, ()) for path in files_in(one, suffixes))
