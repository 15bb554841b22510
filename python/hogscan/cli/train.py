"""`hogscan train`."""

from pathlib import Path
from typing import Any

import click

import hogscan
from hogscan.cli.common import BOX, PATH, Numbers
from hogscan.cli.summary import describe
from hogscan.descriptors import Descriptor
from hogscan.io.files import check_writable
from hogscan.io.images import IMAGE_SUFFIXES

_INPUT_SUFFIXES = IMAGE_SUFFIXES | {".csv", ".json", ".tsv", ".txt", ".xml", ".yaml", ".yml"}


def _descriptor(name: str, cell: int | None) -> Descriptor | None:
    if name == "felzenszwalb":
        return None
    size = 8 if cell is None else cell
    return (
        hogscan.DalalTriggs(size)
        if name == "dalal-triggs"
        else hogscan.Felzenszwalb(size, colour=True)
    )


def _check_output(output: Path, labels: Path | None) -> None:
    check_writable(output)
    if output.exists() and (
        output.suffix.lower() in _INPUT_SUFFIXES or (labels and output.samefile(labels))
    ):
        raise hogscan.Error(f"{output}: the model would overwrite labels or a picture")


@click.command()
@click.argument("labels", type=PATH, required=False)
@click.option("--output", "-o", type=PATH, required=True, help="The model file to write.")
@click.option("--crops", type=PATH, help="A folder of cut-out examples, in place of LABELS.")
@click.option("--negatives", type=PATH, help="A folder of pictures without the object.")
@click.option("--label", help="The class to learn, or a name for the crops.")
@click.option(
    "--descriptor",
    type=click.Choice(["felzenszwalb", "felzenszwalb-colour", "dalal-triggs"]),
    default="felzenszwalb",
    show_default=True,
)
@click.option("--cell", type=int, help="The side of a cell in pixels.")
@click.option("--window", type=Numbers("WxH", 2), help="The template's size in pixels.")
@click.option("--object-box", type=BOX, help="Where the object lies in each crop.")
@click.option("--margin", type=int, help="Template pixels of context around a labelled box.")
@click.option("--mirror/--no-mirror", default=True, help="Also learn mirror images (the default).")
@click.option(
    "--rotations",
    type=Numbers("a,b,..."),
    help="Add a template turned anticlockwise by each of these degrees.",
)
@click.option("--c", "-C", "c", type=float, help="The SVM's cost of errors.")
@click.option("--rounds", type=int, help="Passes of hard-negative mining.")
@click.option("--min-size", type=float, help="The smallest object's height to scan for.")
@click.option("--scale-step", type=float, help="The ratio between pyramid levels.")
@click.option("--stride", type=int, help="Level pixels between windows.")
@click.option("--padding", type=int, help="Level pixels by which windows may pass the border.")
@click.option("--overlap", type=float, help="Drop boxes that overlap a stronger one more.")
@click.option("--threshold", type=float, help="The model's default threshold.")
@click.option("--seed", type=int, help="The same seed gives the same model.")
@click.option("--threads", type=int, help="By default, all that this process may use.")
def train(output: Path, descriptor: str, **options: Any) -> None:
    """Train a detector. Whatever is not given is chosen from the data.

    LABELS is COCO JSON, a VOC or YOLO folder, data.yaml, imglab XML, CSV or a plain list.
    """
    _check_output(output, options["labels"])
    if chosen := _descriptor(descriptor, options["cell"]):
        options |= {"descriptor": chosen, "cell": None}
    detector = hogscan.train(
        **{name: value for name, value in options.items() if value is not None}
    )
    detector.save(output)
    click.echo(describe(detector))
    click.echo(f"Saved {output}")
