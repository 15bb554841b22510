"""The rule for every output: never replace an input, nor unasked what hogscan did not write.

A command calls `Outputs.check` before its work, and writes through `Outputs.replacing`. Each
folder that it writes to gets a hidden ledger of the files written there, with their digests.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hogscan._core import Error
from hogscan.io.files import is_stream, replacing
from hogscan.io.notes import append_notes, encode_notes, read_notes
from hogscan.io.stamps import digest_of

_LEDGER = ".hogscan-written"
_HEADING = b"The files that hogscan wrote in this folder, and may replace while they are unchanged."


def _file_id(path: Path) -> object:
    """Equal for all names of one file, links included. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    # Some file systems number every file 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def refuse_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """`inputs` is gone through only if one of the targets exists."""
    existing = {key: target for target in targets if (key := _file_id(target))}
    for path in inputs if existing else ():
        if target := existing.get(_file_id(path)):
            raise Error(f"{target}: writing there would overwrite the input {path}")


def has_content(path: Path) -> bool:
    """Whether writing to `path` could lose anything."""
    return path.is_file() and not is_stream(path) and path.stat().st_size > 0


class _Entry(NamedTuple):
    name: str
    size: int
    modified: int
    digest: str
    #: An entry is noted before its file is in place, so a killed run leaves the former one.
    former_digest: str | None


class _Ledger:
    """One folder's entries. They are appended, and sifted when half are outdated."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _LEDGER
        self.entries: dict[str, _Entry] = {}
        self._notes = 0
        self._read()

    def _read(self) -> None:
        if not has_content(self._path):
            return
        with self._path.open("rb") as file:
            if file.read(len(_HEADING)) != _HEADING:
                raise Error(f"{self._path}: hogscan needs this name for its ledger; move it away")
        for note in read_notes(self._path):
            with suppress(TypeError):
                entry = _Entry(*note)
                self.entries[entry.name] = entry
                self._notes += 1

    def add(self, entry: _Entry) -> None:
        if has_content(self._path) and self._notes < 2 * len(self.entries):
            append_notes(self._path, [entry])
            self.entries[entry.name] = entry
            self._notes += 1
            return
        self._read()  # Another run may be writing to the same folder.
        self.entries[entry.name] = entry
        with replacing(self._path) as file:
            file.write(_HEADING + encode_notes(self.entries.values()))
        self._notes = len(self.entries)


class Outputs:
    """The files that one command writes. Threads may share it."""

    def __init__(
        self, overwrite: bool, advice: str = "add --overwrite to replace it, or write elsewhere"
    ) -> None:
        self.overwrite = overwrite
        self._advice = advice
        self._ledgers: dict[Path, _Ledger] = {}
        self._lock = threading.Lock()

    def _ledger(self, folder: Path) -> _Ledger:
        with self._lock:
            if folder not in self._ledgers:
                self._ledgers[folder] = _Ledger(folder)
            return self._ledgers[folder]

    def _own_digest(self, path: Path, *, trust_times: bool) -> str | None:
        """None unless the file is as hogscan wrote it."""
        real = path.resolve()
        entry = self._ledger(real.parent).entries.get(real.name)
        if entry is None:
            return None
        status = real.stat()
        if trust_times and (status.st_size, status.st_mtime_ns) == (entry.size, entry.modified):
            return entry.digest
        digest = digest_of(real)
        return digest if digest in (entry.digest, entry.former_digest) else None

    def wrote(self, path: Path) -> bool:
        """Quick, so an edit that kept size and time is noticed only by `replacing`."""
        return path.is_file() and self._own_digest(path, trust_times=True) is not None

    def _refuse(self, paths: list[Path]) -> None:
        if paths and not self.overwrite:
            others = f" (as do {len(paths) - 1} more)" if len(paths) > 1 else ""
            raise Error(
                f"{paths[0]}: already exists{others}, and is not as hogscan wrote it; "
                f"{self._advice}"
            )

    def check(self, targets: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
        """Raises if one of the targets must not be replaced."""
        targets = list(targets)
        refuse_inputs(targets, inputs)
        for folder in {path.parent for path in targets}:
            self._ledger(folder.resolve())
        if not self.overwrite:
            self._refuse([path for path in targets if has_content(path) and not self.wrote(path)])

    @contextmanager
    def replacing(self, path: Path) -> Iterator[BinaryIO]:
        """As `files.replacing`. It checks again, since a file may change during a long run."""
        if is_stream(path):
            with replacing(path) as stream:
                yield stream
            return
        self.check([path])
        real = path.resolve()
        ledger = self._ledger(real.parent)
        with replacing(path) as draft:
            yield draft
            draft.flush()
            former = None
            if has_content(path):
                former = self._own_digest(path, trust_times=False)
                self._refuse([] if former else [path])
            status, digest = Path(draft.name).stat(), digest_of(Path(draft.name))
            with self._lock:
                ledger.add(_Entry(real.name, status.st_size, status.st_mtime_ns, digest, former))
