"""dlib's imglab XML: left, top, width and height, counted from 0 in the picture as stored."""

from xml.etree.ElementTree import Element

from hogscan._core import Error
from hogscan.labels.documents import LabelFile, place_of, text_of
from hogscan.labels.entries import Entry, Mark, Units, flag, number, stated_size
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
    label = _as_typed(text_of(box, "label"))
    return Mark(where, (x, y, x + width, y + height), label, ignored, Units.STORED_PIXELS)


def _entry(image: Element, locator: Locator) -> Entry:
    where = place_of(image)
    if not (name := image.get("file")):
        raise Error(f"{where}: <image> has no file attribute")
    size = stated_size(image.get("width"), image.get("height"), where)
    marks = [_mark(box) for box in image.findall("box")]
    return Entry(where, locator.find(_as_typed(name)), marks, size, size_may_be_stored=True)


def recognises(file: LabelFile) -> bool:
    return file.xml.tag == "dataset"


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    return [_entry(image, locator) for image in file.xml.findall("images/image")]
