"""Finding the pictures that labels refer to, also after they have moved."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.entries import Entry, NotFound
from hogscan.labels.paths import (
    IMAGE_FOLDERS,
    LABEL_FOLDERS,
    counterpart,
    files_in,
    folded,
    normalised,
    portable,
)
from hogscan.labels.splits import part_of_folder

#: Gives the same text for file names that are taken to be the same.
Spelling = Callable[[str], str]

_SEARCH_DEPTH = 3


def _shared_tail(a: PurePosixPath, b: Path) -> int:
    """How many folders the two paths end in alike."""
    tails = [[folded(part) for part in reversed(path.parent.parts)] for path in (a, b)]
    return next(
        (i for i, (x, y) in enumerate(zip(*tails, strict=False)) if x != y), min(map(len, tails))
    )


def _search_root(folder: Path) -> Path:
    whole = normalised(folder)
    return whole.parent if folded(whole.name) in LABEL_FOLDERS else whole


class Locator:
    """Resolves the image paths of one label file, or of one folder of them."""

    def __init__(self, base: Path, root: Path | None = None, hint: str = "") -> None:
        """Paths start at `base`, and moved pictures are sought under `root`.

        Among pictures of one name, that in a folder which `hint` mentions wins.
        """
        self._base = base
        self._root = normalised(root or base)
        self._hint = folded(hint)
        self._indices: dict[Spelling, dict[str, list[Path]]] = {}
        self._found: dict[PurePosixPath, set[Path]] = defaultdict(set)
        self._sought: dict[Path, str] = {}

    @staticmethod
    def beside(file: Path) -> "Locator":
        """For a file that labels a whole set."""
        return Locator(file.parent, _search_root(file.parent), file.stem)

    @staticmethod
    def near(folder: Path) -> "Locator":
        """For a folder with a label file for each picture."""
        levels = (normalised(folder), *normalised(folder).parents)[:_SEARCH_DEPTH]
        twins = (counterpart(level, LABEL_FOLDERS, IMAGE_FOLDERS) for level in levels[:2])
        in_labels = any(folded(level.name) in LABEL_FOLDERS for level in levels)
        images = next(filter(None, twins), None) if in_labels else None
        return Locator(folder, images or _search_root(folder), levels[0].name)

    @cached_property
    def pictures(self) -> list[Path]:
        """All that a search can find."""
        found: list[Path] = []
        for parent, folders, names in os.walk(self._root, followlinks=True):
            deeper = len(Path(parent).relative_to(self._root).parts) < _SEARCH_DEPTH
            folders[:] = [name for name in folders if deeper and not name.startswith(".")]
            paths = (Path(parent, name) for name in names)
            found += (path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES)
        return found

    def _called(self, name: str, spelling: Spelling) -> list[Path]:
        """With or without an extension."""
        if spelling not in self._indices:
            index = self._indices[spelling] = defaultdict(list)
            for path in self.pictures:
                index[spelling(path.name)].append(path)
                index[spelling(path.stem)].append(path)
        return self._indices[spelling].get(spelling(name), [])

    def _at_tails(self, stated: PurePosixPath) -> list[Path]:
        """Where the end of a path leads from the root, which may be deeper than any search."""
        tails = (stated.parts[start:] for start in range(stated.is_absolute(), len(stated.parts)))
        paths = (self._root.joinpath(*tail) for tail in tails if ".." not in tail)
        return list(filter(os.path.isfile, paths))

    def _is_hinted(self, folder: Path) -> bool:
        below = folder.relative_to(self._root).parts if folder.is_relative_to(self._root) else ()
        words = (rf"(?<![^\W\d_]){re.escape(folded(part))}(?![^\W\d_])" for part in below)
        return any(re.search(word, self._hint) for word in words)

    def _search(self, name: str, spelling: Spelling) -> Path | NotFound:
        stated = portable(name)
        matches = {*self._called(stated.name, spelling), *self._at_tails(stated)}
        folder = self._base / stated.parent
        # Unlike Path's, this test takes any text, however long.
        if len(stated.parts) > 1 and os.path.isdir(folder):  # noqa: PTH112
            # Its folder has not moved, so a namesake elsewhere is another picture.
            matches = {path for path in matches if path.parent.samefile(folder)}
        if not matches:
            return NotFound(f"there is no image {name!r} in {self._root}")
        ranks = {one: (_shared_tail(stated, one), self._is_hinted(one.parent)) for one in matches}
        highest = max(ranks.values())
        best = sorted(path for path in matches if ranks[path] == highest)
        if len({path.resolve() for path in best}) > 1:
            return NotFound(f"{name!r} could be {best[0]} or {best[-1]}; give its whole path")
        self._sought[best[0]] = name
        return best[0]

    def find(self, name: str, spelling: Spelling = folded) -> Path | NotFound:
        """Check the results against `strays` once all pictures are found."""
        stated = portable(name)
        direct = self._base / stated
        found = direct if os.path.isfile(direct) else self._search(name, spelling)  # noqa: PTH113
        if isinstance(found, Path):
            self._found[stated.parent].add(normalised(found))
        return found

    def find_any(self, *names: str) -> Path | NotFound:
        """The first that is there, or else why the first is not."""
        found = (self.find(name) for name in names if name)
        return next((one for one in found if isinstance(one, Path)), None) or self.find(names[0])

    def _home(self, pictures: set[Path]) -> Path | None:
        """The one folder in which these belong, if the others only lend namesakes."""
        counts = Counter(picture.parent for picture in pictures)
        hinted = list(filter(self._is_hinted, counts))
        is_named = len(hinted) == 1
        home = hinted[0] if is_named else max(counts, key=counts.__getitem__)
        if len(counts) == 1 or (not is_named and counts[home] * 2 <= len(pictures)):
            return None

        def labelled_share(folder: Path) -> float:
            return counts[folder] / max(len(files_in(folder, IMAGE_SUFFIXES)), 1)

        def is_of_the_set(folder: Path) -> bool:
            is_other_part = is_named and part_of_folder(folder)
            is_alike = counts[folder] > 1 and labelled_share(folder) * 2 > labelled_share(home)
            return is_alike and not is_other_part

        return None if any(map(is_of_the_set, counts.keys() - {home})) else home

    def strays(self) -> dict[Path, NotFound]:
        """Namesakes that were found for pictures missing from the folder of the others."""
        return {
            path: NotFound(
                f"there is no image {self._sought[path]!r} in {home}, where the others are; "
                f"if {path} is meant, give its whole path"
            )
            for pictures in self._found.values()
            if (home := self._home(pictures))
            for path in pictures
            if path.parent != home and path in self._sought
        }


def without_strays(entries: Iterable[Entry], locator: Locator) -> list[Entry]:
    entries, strays = list(entries), locator.strays()
    return [
        replace(entry, image=strays[entry.image])
        if isinstance(entry.image, Path) and entry.image in strays
        else entry
        for entry in entries
    ]
