"""A long run's progress on disk, from which it goes on to the very same model."""

import io
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hogscan._core import Error
from hogscan.io.files import PathLike, check_writable, replacing

_SECONDS_BETWEEN_SAVES = 60
_RUN = "hogscan run"


class Checkpoint:
    """Named arrays. Without a path, it keeps nothing."""

    def __init__(self, path: PathLike | None, run: str) -> None:
        """`run` stands for the data and the options."""
        self._path = path
        self._arrays: dict[str, NDArray[Any]] = {_RUN: np.array(run)}
        self._saved_at = time.monotonic()
        if path is None:
            return
        check_writable(path)
        if Path(path).exists() and Path(path).stat().st_size:
            self._arrays = self._read(Path(path))
            if self._arrays[_RUN] != run:
                raise Error(
                    f"{path}: this checkpoint is of other labels or options; delete it to start "
                    "afresh, or name another"
                )

    @staticmethod
    def _read(path: Path) -> dict[str, NDArray[Any]]:
        try:
            with zipfile.ZipFile(path) as file:
                arrays = {name: np.load(io.BytesIO(file.read(name))) for name in file.namelist()}
            return {name.removesuffix(".npy"): values for name, values in arrays.items()} | {
                _RUN: arrays[f"{_RUN}.npy"]
            }
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
            raise Error(f"{path}: not a checkpoint of hogscan; name another file") from None

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES

    def get(self, name: str) -> NDArray[Any] | None:
        return self._arrays.get(name)

    def save(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        if self._path is not None:
            self._arrays |= {name: values.copy() for name, values in arrays.items()}
            with replacing(self._path) as file:
                np.savez(file, **self._arrays)  # type: ignore[arg-type]
        self._saved_at = time.monotonic()
