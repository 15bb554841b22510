"""Writing files so that a failure leaves the old one whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PathLike = str | os.PathLike[str]

_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")


def _is_stream(path: PathLike) -> bool:
    """A device, a pipe or an open descriptor, which a rename would destroy or miss."""
    given = Path(path).absolute()
    is_special = given.exists() and not (given.is_file() or given.is_dir())
    return is_special or str(given).startswith(_OPEN_STREAMS)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """Errors name the user's path and not the draft's."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Yields a draft that takes the place of `path` only once it is completely on disk."""
    if _is_stream(path):
        with _naming(path), Path(path).open("ab") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        with _naming(path):
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def check_writable(path: PathLike) -> None:
    """Raises the OSError that `replacing` would, before any long work is spent."""
    if _is_stream(path):
        return
    target = Path(path).resolve()
    with _naming(path):
        if target.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        draft = _draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()
