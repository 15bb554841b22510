"""Finding pictures by the addresses and names that Label Studio gives them."""

import re
from pathlib import Path
from urllib.parse import parse_qs, unquote

from hogscan.labels.entries import NotFound
from hogscan.labels.locating import Locator
from hogscan.labels.paths import folded, portable

_UPLOAD_PREFIX = re.compile(r"^([0-9a-f]{8}__)?[0-9a-f]{8}-")
_DOWNLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}__")


def path_in(address: str) -> str:
    path, _, query = address.partition("?")
    fields = parse_qs(query.replace("+", "%2B"))
    stated = fields.get("d") or fields.get("filepath")
    return stated[0] if stated else unquote(path)


def _as_uploaded(name: str) -> str:
    """The server puts `_` for spaces and drops most punctuation."""
    return re.sub(r"[^-\w.]", "", _DOWNLOAD_PREFIX.sub("", folded(name)).replace(" ", "_"))


class Uploads:
    """Finds the server's copies, or else the originals, whose names lack its random prefix."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self._originals: dict[Path, str] = {}

    def find(self, address: str) -> Path | NotFound:
        path = path_in(address)
        if isinstance(copy := self._locator.find_any(path, address), Path):
            return copy
        if isinstance(download := self._locator.find(path, _as_uploaded), Path):
            return download
        name = portable(path).name
        if not _UPLOAD_PREFIX.match(name):
            return copy
        original = self._locator.find(_UPLOAD_PREFIX.sub("", name), _as_uploaded)
        if isinstance(original, Path) and self._originals.setdefault(original, name) != name:
            return NotFound(f"{original} could be {self._originals[original]!r} or {name!r}")
        return original
