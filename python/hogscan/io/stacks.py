"""TIFF files of several pages, read as the frames of a video."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hogscan._core import Error
from hogscan.io.picture_files import as_tiff, opened_file
from hogscan.io.pixels import Pixels, naming_failures


def is_stack(path: Path) -> bool:
    """Whatever is wrong with the file is reported when it is read."""
    with suppress(Error, OSError), opened_file(path) as file:
        return (tiff := as_tiff(file)) is not None and tiff.is_stack()
    return False


def page_sizes(path: Path) -> list[tuple[int, int]]:
    """The upright width and height of each page of a stack."""
    with opened_file(path) as file:
        tiff = as_tiff(file)
        return [plane.header.upright_size for plane in tiff.planes()] if tiff else []


def count_pages(path: Path) -> int | None:
    """None if the stack is cut short."""
    with opened_file(path) as file:
        tiff = as_tiff(file)
        return None if tiff is None or tiff.is_cut_short() else sum(1 for _ in tiff.planes())


def read_pages(path: Path, every: int, first: int) -> Iterator[tuple[int, Pixels]]:
    """A damaged page is reported after all the others."""
    faults = []
    with path.open("rb") as file, naming_failures(path):
        if (tiff := as_tiff(file)) is None:
            raise Error("it is not a TIFF file")
        for number, plane in enumerate(tiff.planes()):
            if number < first or number % every:
                continue
            try:
                pixels = tiff.read(plane)
            except Exception as error:  # The decoders raise many kinds.
                faults.append(f"frame {number}: {str(error) or 'out of memory'}")
            else:
                yield number, pixels
        if tiff.is_cut_short():
            faults.insert(0, "the stack is cut short")
        if faults:
            raise Error(faults[0] + f" (and {len(faults) - 1} more)" * (len(faults) > 1))
