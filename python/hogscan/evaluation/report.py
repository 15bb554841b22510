"""An evaluation as a folder of curves and contact sheets."""

import json
import os
import warnings
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hogscan._core import Error
from hogscan.evaluation.confusion import Confusion
from hogscan.evaluation.results import Evaluation, Mistake
from hogscan.evaluation.sheets import contact_sheet
from hogscan.io.files import PathLike, check_writable
from hogscan.io.outputs import Outputs

_FILES = _CURVES, _CONFUSION, _FALSE, _MISSES, _FIGURES = (
    "curves.png",
    "confusion.png",
    "false_positives.png",
    "misses.png",
    "report.json",
)
_PER_SHEET = 48
_LONGEST_NAME = 30


def prepare_report(folder: PathLike, inputs: Iterable[Path], outputs: Outputs) -> None:
    """Makes the folder, and raises what `write_report` would, before any long work is spent."""
    if find_spec("matplotlib") is None:
        raise Error("a report needs Matplotlib; install it, or hogscan with its [plot] extra")
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = [Path(folder, name) for name in _FILES]
    outputs.check(paths, inputs)
    for path in paths:
        check_writable(path)


def _plot_curves(evaluation: Evaluation, file: BinaryIO) -> None:
    """None of the user's text goes in here: Matplotlib would read `$` as mathematics."""
    from matplotlib.figure import Figure

    curves = evaluation.curves
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.plot(curves.recall, curves.precision, "C0")
    for own in evaluation.by_class.values():
        left.plot(own.curves.recall, own.curves.precision, color="0.7", linewidth=0.8, zorder=0)
    left.set(xlim=(0, 1.01), ylim=(0, 1.01), xlabel="Recall", ylabel="Precision")
    left.set_title(f"Average precision {evaluation.average_precision:.3f}")

    # The logarithmic axis has no 0, and the last miss rate holds for any higher rate.
    least, most = 1e-3, 10
    rates = np.r_[least, curves.false_positives_per_image.clip(least, most), most]
    misses = np.r_[1, curves.miss_rate]
    right.step(rates, np.r_[misses, misses[-1]], where="post")
    right.axvspan(0.01, 1, color="0.94", label="Averaged range")
    right.set(xscale="log", xlim=(least, most), ylim=(-0.01, 1.01))
    right.set(xlabel="False positives per image", ylabel="Miss rate")
    right.set_title(f"Log-average miss rate {evaluation.log_average_miss_rate:.3f}")

    rate = np.clip(evaluation.false_positives / evaluation.images, least, most)
    threshold = evaluation.threshold
    name = "As reported" if threshold is None else f"Threshold {threshold:.3g}"
    left.plot(evaluation.recall, evaluation.precision, "o", label=name, clip_on=False)
    right.plot(rate, 1 - evaluation.recall, "o", label=name, clip_on=False)
    for axes, corner in ((left, "lower left"), (right, "upper right")):
        axes.grid(alpha=0.4)
        axes.legend(loc=corner)
    figure.savefig(file, format="png", dpi=110)


def _plot_confusion(confusion: Confusion, file: BinaryIO) -> None:
    from matplotlib.figure import Figure

    counts, side = confusion.counts, min(3 + 0.45 * len(confusion.counts), 30)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    names = [name[:_LONGEST_NAME] for name in confusion.labels]
    axes.set_xticks(range(len(counts)), [*names, "(missed)"], rotation=90, parse_math=False)
    axes.set_yticks(range(len(counts)), [*names, "(background)"], parse_math=False)
    axes.set(xlabel="Found as", ylabel="Labelled as")
    for row, column in np.argwhere(counts).tolist():
        ink = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(counts[row, column]), color=ink, ha="center", va="center")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # report.json has the names in any script.
        figure.savefig(file, format="png", dpi=110)


def _record(mistake: Mistake, evaluation: Evaluation) -> dict[str, Any]:
    return {
        "file": evaluation.matched[mistake.scene_index].scene.name(mistake.scene_index),
        "box": [round(float(edge), 2) for edge in mistake.box],
        "score": None if mistake.score is None else round(mistake.score, 4),
    } | ({} if mistake.label is None else {"label": mistake.label})


def write_report(evaluation: Evaluation, folder: PathLike, *, overwrite: bool = False) -> None:
    """Writes curves.png, false_positives.png, misses.png, report.json and maybe confusion.png.

    An earlier report is replaced; other files of these names only with `overwrite`.
    """
    outputs = Outputs(overwrite, "pass overwrite=True to replace it, or name another folder")
    images = (own.scene.image for own in evaluation.matched)
    pictures = (Path(image) for image in images if isinstance(image, str | os.PathLike))
    prepare_report(folder, pictures, outputs)
    with outputs.replacing(Path(folder, _CURVES)) as file:
        _plot_curves(evaluation, file)
    false, misses = evaluation.strongest_false_positives(_PER_SHEET), evaluation.misses()
    titles = {
        _FALSE: f"The {len(false)} strongest false positives (red; labels are green). "
        f"{evaluation.false_positives} reach the threshold.",
        _MISSES: f"{min(len(misses), _PER_SHEET)} of {len(misses)} misses at the threshold "
        "(yellow; other labels are green).",
    }
    for name, mistakes in ((_FALSE, false), (_MISSES, misses[:_PER_SHEET])):
        sheet = contact_sheet(
            titles[name], mistakes, evaluation.matched, are_misses=name == _MISSES
        )
        with outputs.replacing(Path(folder, name)) as file:
            sheet.save(file, "PNG")
    figures = evaluation.summary() | {
        "strongest_false_positives": [_record(mistake, evaluation) for mistake in false],
        "misses": [_record(mistake, evaluation) for mistake in misses],
    }
    if (confusion := evaluation.confusion) is not None:
        figures["confusion"] = {"labels": confusion.labels, "counts": confusion.counts.tolist()}
        with outputs.replacing(Path(folder, _CONFUSION)) as file:
            _plot_confusion(confusion, file)
    with outputs.replacing(Path(folder, _FIGURES)) as file:
        file.write(json.dumps(figures, indent=1).encode())
