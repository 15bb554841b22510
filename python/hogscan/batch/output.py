"""Opening the file of results without losing or mixing what it holds."""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from hogscan._core import Error
from hogscan.batch.coco_ids import CocoIds
from hogscan.batch.resuming import Finished, resume
from hogscan.batch.writers import CocoWriter, CsvWriter, JsonLinesWriter, Writer
from hogscan.detector import Detector
from hogscan.io.files import replacing


def _fingerprint(detector: Detector, options: Mapping[str, Any]) -> bytes:
    """All that decides the results."""
    settings = {name: value for name, value in options.items() if name != "threads"}
    model = hashlib.sha256(detector.to_bytes()).hexdigest()
    return json.dumps(settings | {"model": model}, sort_keys=True).encode() + b"\n"


@dataclass(frozen=True)
class Output:
    path: Path
    resume: bool
    overwrite: bool

    def __post_init__(self) -> None:
        if self.path.suffix.lower() not in (".jsonl", ".csv", ".json"):
            raise Error(f"{self.path}: the output's name must end in .jsonl, .csv or .json (COCO)")
        if self.resume and self.is_coco:
            raise Error(
                f"{self.path}: COCO results cannot be resumed, as they omit pictures without "
                "detections; use .jsonl or .csv"
            )

    @property
    def is_coco(self) -> bool:
        return self.path.suffix.lower() == ".json"

    @property
    def settings_path(self) -> Path:
        return self.path.with_name(f".{self.path.name}.settings")

    def _lock(self, file: BinaryIO) -> None:
        with suppress(OSError):  # Some network file systems have no locks.
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Error(f"{self.path}: another run is writing to it") from None

    def _prepare(self, file: BinaryIO, fingerprint: bytes) -> Finished:
        settings, finished = self.settings_path, {}
        is_empty = os.fstat(file.fileno()).st_size == 0
        if self.resume and not is_empty:
            if settings.exists() and settings.read_bytes() != fingerprint:
                raise Error(
                    f"{self.path}: cannot resume with another model or other options than "
                    f"those in {settings}"
                )
            finished = resume(file, self.path)
        elif self.overwrite:
            file.truncate()
        elif not is_empty:
            advice = "" if self.is_coco else "--resume to continue it, or "
            raise Error(f"{self.path}: already exists; add {advice}--overwrite to replace it")
        if not self.is_coco:
            with replacing(settings) as draft:
                draft.write(fingerprint)
        return finished

    @contextmanager
    def open(
        self, detector: Detector, options: Mapping[str, Any], ids: CocoIds | None
    ) -> Iterator[tuple[Writer, Finished]]:
        with os.fdopen(os.open(self.path, os.O_RDWR | os.O_CREAT, 0o666), "r+b") as file:
            self._lock(file)
            finished = self._prepare(file, _fingerprint(detector, options))
            if self.is_coco:
                yield CocoWriter(file, ids), finished
            elif self.path.suffix.lower() == ".csv":
                yield CsvWriter(file, detector.label), finished
            else:
                yield JsonLinesWriter(file), finished
