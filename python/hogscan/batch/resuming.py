"""What earlier runs have finished, and whether their results still hold. Nothing is written."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hogscan._core import Error
from hogscan.batch.journal import (
    Journal,
    Note,
    file_note,
    folder_note,
    journal_path,
    read_journal,
    rows_note,
)
from hogscan.batch.rows import Rows, read_rows
from hogscan.batch.sources import Source, identity
from hogscan.io.stamps import Stamp

#: The last frame written for each file's `identity`; 0 for a picture.
Finished = dict[str, int]

_START_ANEW = "name another --output, or start anew with --overwrite in place of --resume"


@dataclass(frozen=True)
class Resumption:
    finished: Finished
    #: The offset at which the finished rows end.
    end: int
    #: What the journal lacks about them.
    notes: list[Note]


def _check_folder(path: Path, names: Iterable[str], journal: Journal) -> None:
    """Relative names mean other files in another working folder."""
    relative = [Path(name) for name in names if not Path(name).is_absolute()]
    if not relative:
        return
    _, here, here_from_results = folder_note(path)
    if journal.folders is not None:
        folder = journal.folders[0]
        if folder == here or journal.folders[1] == here_from_results:
            return
    else:
        # Without a note, only a folder around the results gives grounds for trust.
        around = path.resolve().parents
        holders = (one for one in around if any((one / name).exists() for name in relative))
        folder = str(next(holders, ""))
        if folder == here or not (folder or any(name.exists() for name in relative)):
            return
    if folder:
        raise Error(
            f"{path}: cannot resume here, as its file names are relative to {folder}; "
            f"run the command there, {_START_ANEW}"
        )
    raise Error(
        f"{path}: cannot resume, as nothing says which folder its file names are relative to; "
        f"move it into that folder, {_START_ANEW}"
    )


def _lacks_rows(path: Path, rows: Rows, journal: Journal, inputs: Mapping[str, Path]) -> bool:
    """Whether the last picture in a CSV file is to be taken out as unfinished."""
    if rows.last is None or rows.is_reordered():
        return False
    if journal.last_count is not None:
        is_whole = rows.is_ended or rows.last_score == journal.last_score
        return rows.last_count < journal.last_count or not is_whole
    name, frame = rows.last
    if identity(name) in inputs:
        return True  # Scanning it again settles the doubt.
    torn = rows.torn.replace(b'"', b"")
    starts = [f"{name},{cell},".replace('"', "").encode() for cell in ("", frame)]
    if not rows.is_ended or (torn and any(one.startswith(torn[: len(one)]) for one in starts)):
        raise Error(
            f"{path}: cannot resume, as the rows of {name} may be cut short; "
            f"add that file to the inputs, {_START_ANEW}"
        )
    return False


def _stamp_if_older(file: Path, results: Path) -> Stamp | None:
    """For rows without a note. A file that nothing has touched since is the one scanned."""
    try:
        status = file.stat()
        is_older = max(status.st_mtime_ns, status.st_ctime_ns) <= results.stat().st_mtime_ns
        return Stamp.of(file) if is_older else None
    except OSError:
        return None


def _check_files(
    path: Path, names: Iterable[str], journal: Journal, inputs: Mapping[str, Path]
) -> list[Note]:
    """Returns notes on the files that had none."""
    notes, changed = [], []
    for name in names:
        file = inputs.get(key := identity(name))
        if key in journal.stamps:
            stamp = journal.stamps[key]
        else:
            stamp = _stamp_if_older(file or Path(name), path)
            notes.append(file_note(name, stamp))
        if file is not None and not (stamp and stamp.fits(file)):
            changed.append(name)
    if changed:
        others = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
        raise Error(
            f"{path}: cannot resume, as {changed[0]}{others} changed after being scanned; "
            f"delete the outdated rows and resume, {_START_ANEW}"
        )
    return notes


def plan_resumption(path: Path, sources: Sequence[Source], *, is_csv: bool) -> Resumption:
    rows = read_rows(path, is_csv=is_csv)
    journal = read_journal(journal_path(path), rows.last)
    inputs = {identity(source.path): source.path for source in sources if source.path.exists()}
    _check_folder(path, rows.frames(), journal)
    if is_csv and _lacks_rows(path, rows, journal, inputs):
        rows.drop_last()
    notes = [folder_note(path), *_check_files(path, rows.frames(), journal, inputs)]
    if is_csv and rows.last is not None:
        notes.append(rows_note(*rows.last, rows.last_count, rows.last_score))
    finished: Finished = {}
    for name, frame in rows.frames().items():
        # A video may have been continued under another spelling of its path.
        finished[identity(name)] = max(frame, finished.get(identity(name), 0))
    return Resumption(finished, rows.end, notes)
