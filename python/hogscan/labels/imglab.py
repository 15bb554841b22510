"""dlib's imglab XML: left, top, width and height, counted from 0."""

from pathlib import Path
from xml.etree.ElementTree import Element

from hogscan._core import Error
from hogscan.labels.documents import place_of, read_xml, text_of
from hogscan.labels.entries import Entry, Mark, flag, number, stated_size
from hogscan.labels.locating import Locator


def _as_typed(text: str) -> str:
    """imglab declares ISO-8859-1, but writes the bytes that it was given, which are UTF-8."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text


def _mark(box: Element) -> Mark:
    where = place_of(box)
    x, y, width, height = (
        number(box.get(name), name, where) for name in ("left", "top", "width", "height")
    )
    ignored = any(flag(box.get(name), name, where) for name in ("ignore", "difficult"))
    return Mark(where, (x, y, x + width, y + height), _as_typed(text_of(box, "label")), ignored)


def _entry(image: Element, locator: Locator) -> Entry:
    where = place_of(image)
    if not (name := image.get("file")):
        raise Error(f"{where}: <image> has no file attribute")
    size = stated_size(image.get("width"), image.get("height"), where)
    marks = [_mark(box) for box in image.findall("box")]
    return Entry(where, locator.find(_as_typed(name)), marks, size)


def recognises(source: Path) -> bool:
    is_xml = source.suffix.lower() == ".xml" and not source.is_dir()
    return is_xml and read_xml(source).tag == "dataset"


def read(source: Path, split: str) -> list[Entry]:
    locator = Locator.beside(source)
    return [_entry(image, locator) for image in read_xml(source).findall("images/image")]
