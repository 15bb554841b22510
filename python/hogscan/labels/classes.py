"""Choosing the classes to detect among those that the labels name."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from hogscan._core import Error
from hogscan.labels.entries import Entry, Mark, class_name

UNNAMED = "object"
_LOGGER = logging.getLogger("hogscan")


def wanted_classes(label: object) -> list[str]:
    """From none, one name or several. A class may be called by a number."""
    given = [label] if isinstance(label, str) or not isinstance(label, Iterable) else list(label)
    if not all(isinstance(one, str | Integral | None) for one in given):
        raise Error(f"label must be text, or a list of names, not {label!r}")
    return list(dict.fromkeys(class_name(str(one)) for one in given if one not in (None, "")))


def chosen_classes(entries: Sequence[Entry], wanted: Sequence[str], source: Path) -> list[str]:
    """If none is wanted, all of them, sorted."""
    marks = [mark for entry in entries for mark in entry.marks]
    if not any(mark.label for mark in marks) and len(wanted) < 2:
        return list(wanted) or [UNNAMED]
    objects = [mark for mark in marks if mark.is_outline and not mark.ignored] or marks
    counts = Counter(mark.label or UNNAMED for mark in objects)
    for label in wanted:
        if label not in counts:
            listed = ", ".join(f"{name!r} ({count})" for name, count in counts.most_common())
            raise Error(f"{source}: no object has the class {label!r}; the classes are {listed}")
    chosen = list(wanted) or sorted(counts)
    spellings = {label.casefold(): label for label in chosen}
    for name in counts:
        if (twin := spellings.get(name.casefold(), name)) == name:
            continue
        if not wanted:
            raise Error(
                f"{source}: the classes {name!r} and {twin!r} differ only in case; spell them "
                "alike, or name each class to learn with --label"
            )
        if name not in chosen:
            _LOGGER.warning("%s: %r is not %r, so its boxes are background", source, name, twin)
    return chosen


def of_classes(entries: Sequence[Entry], labels: Sequence[str]) -> list[Entry]:
    """The entries without the marks of other classes, and with a name for every object."""
    has_classes = any(mark.label for entry in entries for mark in entry.marks)
    unnamed = UNNAMED if has_classes else labels[0]

    def named(mark: Mark) -> Mark:
        return mark if mark.label or mark.ignored else replace(mark, label=unnamed)

    wanted = {"", *labels}
    return [
        replace(entry, marks=[mark for mark in map(named, entry.marks) if mark.label in wanted])
        for entry in entries
    ]
