"""Finding the pictures and folders that labels refer to, also after they have moved."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path, PurePosixPath

from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.entries import NotFound

LABEL_FOLDERS = ("annotations", "annots", "annotation", "labels", "xml", "xmls")
IMAGE_FOLDERS = ("images", "jpegimages", "img", "imgs")
_SEARCH_DEPTH = 3


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take to be the same."""
    return unicodedata.normalize("NFC", name).casefold()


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
    """From `set/labels/train` to `set/images/train`, or back."""
    folder = normalised(folder)
    for level in [folder, *folder.parents][:_SEARCH_DEPTH]:
        if folded(level.name) in own and (twin := subfolder(level.parent, other)):
            return twin / folder.relative_to(level)
    return None


def _shared_tail(a: PurePosixPath, b: Path) -> int:
    tails = [[folded(part) for part in reversed(path.parts)] for path in (a, b)]
    return next(
        (i for i, (x, y) in enumerate(zip(*tails, strict=False)) if x != y), min(map(len, tails))
    )


class Locator:
    """Resolves the image paths of one label file, or of one folder of them."""

    def __init__(self, base: Path, root: Path | None = None, hint: str = "") -> None:
        """Paths start at `base`, and moved pictures are sought under `root`.

        Among pictures of one name, that in a folder which `hint` mentions wins.
        """
        self._base = base
        self._root = root or base
        self._hint = folded(hint)

    @staticmethod
    def beside(file: Path) -> "Locator":
        folder = normalised(file).parent
        root = folder.parent if folded(folder.name) in LABEL_FOLDERS else folder
        return Locator(file.parent, root, file.stem)

    @cached_property
    def _index(self) -> dict[str, list[Path]]:
        """By name, and by name without its extension."""
        index = defaultdict(list)
        for parent, folders, names in os.walk(self._root, followlinks=True):
            deeper = len(Path(parent).relative_to(self._root).parts) < _SEARCH_DEPTH
            folders[:] = [name for name in folders if deeper and not name.startswith(".")]
            for path in (Path(parent, name) for name in names):
                if path.suffix.lower() in IMAGE_SUFFIXES:
                    index[folded(path.name)].append(path)
                    index[folded(path.stem)].append(path)
        return index

    def find(self, name: str) -> Path | NotFound:
        stated = portable(name)
        direct = self._base / stated
        # Unlike Path's, these tests take any text, however long.
        if os.path.isfile(direct):  # noqa: PTH113
            return direct
        matches = self._index.get(folded(stated.name), [])
        if len(stated.parts) > 1 and os.path.isdir(direct.parent):  # noqa: PTH112
            # Its folder has not moved, so a namesake elsewhere is another picture.
            matches = [path for path in matches if path.parent.samefile(direct.parent)]
        if not matches:
            return NotFound(f"there is no image {name!r} in {self._root}")
        ranks = {path: (_shared_tail(stated, path), self._is_hinted(path)) for path in matches}
        highest = max(ranks.values())
        best = sorted(path for path in matches if ranks[path] == highest)
        if len({path.resolve() for path in best}) > 1:
            return NotFound(f"{name!r} could be {best[0]} or {best[-1]}; give its whole path")
        return best[0]

    def _is_hinted(self, path: Path) -> bool:
        return any(folded(part) in self._hint for part in path.parent.relative_to(self._root).parts)
