"""Choosing the class to detect among those that the labels name."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hogscan._core import Error
from hogscan.labels.entries import Entry, Mark

UNNAMED = "object"
_LOGGER = logging.getLogger("hogscan")


def chosen_class(entries: Sequence[Entry], label: str | None, source: Path) -> str:
    marks = [mark for entry in entries for mark in entry.marks]
    if not any(mark.label for mark in marks):
        return label or UNNAMED
    objects = [mark for mark in marks if mark.is_outline and not mark.ignored] or marks
    counts = Counter(mark.label or UNNAMED for mark in objects)
    for name in counts:
        if label in counts and name != label and name.casefold() == str(label).casefold():
            _LOGGER.warning("%s: %r is not %r, so its boxes are background", source, name, label)
    if label in counts or (label is None and len(counts) == 1):
        return label or next(iter(counts))
    listed = ", ".join(f"{name!r} ({count})" for name, count in counts.most_common())
    if label is None:
        raise Error(f"{source}: there are several classes; choose one with --label: {listed}")
    raise Error(f"{source}: no object has the class {label!r}; the classes are {listed}")


def of_class(entries: Sequence[Entry], label: str) -> list[Entry]:
    """The entries without the marks of other classes."""
    has_classes = any(mark.label for entry in entries for mark in entry.marks)

    def is_wanted(mark: Mark) -> bool:
        if mark.label:
            return mark.label == label
        return mark.ignored or not has_classes or label == UNNAMED

    return [replace(entry, marks=list(filter(is_wanted, entry.marks))) for entry in entries]
