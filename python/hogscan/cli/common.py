"""Options and messages that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Numbers in one argument, such as 64x128 or 0,200,640,480."""

    def __init__(self, name: str, count: int | None = None) -> None:
        self.name = name
        self.count = count

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            numbers = tuple(float(part) for part in re.split(r"[,xX\s]+", value.strip()))
        except ValueError:
            numbers = ()
        if not numbers or len(numbers) != (self.count or len(numbers)):
            self.fail(f"{value!r} is not of the form {self.name.upper()}", param, ctx)
        return numbers


BOX = Numbers("x0,y0,x1,y1", 4)

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Also replace files that hogscan did not write; never inputs."
)

_SCAN_OPTIONS = [
    click.option("--threshold", type=float, help="The lowest score to report."),
    click.option("--min-size", type=float, help="The smallest object's height in pixels."),
    click.option("--max-size", type=float, help="The largest object's height in pixels."),
    click.option("--region", type=BOX, help="Search only this part of each picture."),
    click.option("--scale-step", type=float, help="The ratio between pyramid levels."),
    click.option("--stride", type=int, help="Level pixels between windows."),
    click.option("--padding", type=int, help="Level pixels by which windows may pass the border."),
    click.option("--overlap", type=float, help="Drop boxes that overlap a stronger one more."),
    click.option("--threads", type=int, help="By default, all that this process may use."),
    click.option("--exact", is_flag=True, help="Take no approximate shortcuts."),
]


def scan_options(command: Command) -> Command:
    """The options of `Detector.detect`, under the same names."""
    for option in reversed(_SCAN_OPTIONS):
        command = option(command)
    return command


def message_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)
