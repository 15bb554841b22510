"""The label formats. A new one is a module with these two functions, and a row in `FORMATS`."""

from pathlib import Path
from typing import Protocol

from hogscan._core import Error
from hogscan.labels import coco, imglab, plain_list, table, voc, yolo
from hogscan.labels.entries import Entry
from hogscan.labels.splits import split_folder


class Format(Protocol):
    def recognises(self, source: Path) -> bool: ...

    def read(self, source: Path, split: str) -> list[Entry]: ...


# The first to recognise a file or folder reads it.
FORMATS: dict[str, Format] = {
    "COCO .json": coco,
    "imglab .xml": imglab,
    "a folder of VOC .xml files": voc,
    "a YOLO folder or data.yaml": yolo,
    ".csv": table,
    "a .txt list of boxes": plain_list,
}


def read_entries(source: Path, split: str) -> list[Entry]:
    source.stat()  # A missing file is reported as such, whatever its name.
    if source.is_dir():
        source = yolo.data_file_in(source) or split_folder(source, split)
    for reader in FORMATS.values():
        if reader.recognises(source):
            return reader.read(source, split)
    raise Error(f"{source}: not labels in a known format; give one of: {', '.join(FORMATS)}")
