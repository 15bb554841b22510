"""Where the trainer's per-picture work runs, and its progress bars."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NoReturn

from tqdm import tqdm

from hogscan.parallel import Item, Result, ordered_map


@dataclass(frozen=True)
class Workers:
    executor: Executor
    #: How many pictures may be under way at once.
    ahead: int
    #: None shows bars on a terminal only.
    progress: bool | None

    def bar(self, title: str, total: int) -> "tqdm[NoReturn]":
        hidden = None if self.progress is None else not self.progress
        return tqdm(desc=title, total=total, unit="image", disable=hidden, leave=False)

    def map_onto(
        self, bar: "tqdm[NoReturn]", work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        for result in ordered_map(self.executor, work, items, self.ahead):
            bar.update()
            yield result

    def map(
        self, title: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        with self.bar(title, len(items)) as bar:
            yield from self.map_onto(bar, work, items)
