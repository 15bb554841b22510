"""`hogscan detect`."""

import sys
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

import hogscan
from hogscan.batch import sources as files
from hogscan.batch import targets
from hogscan.batch.many import check_options
from hogscan.cli.common import PATH, message_of, scan_options
from hogscan.cli.inputs import model_file
from hogscan.io.outputs import Outputs, refuse_inputs

if TYPE_CHECKING:
    from hogscan.batch.coco_ids import CocoIds

_ADVICE_WHEN_RESUMING = "move it away, or name another --draw folder"


class _Failures:
    """Reports each bad file as it is met."""

    count = 0

    def __call__(self, error: Exception) -> None:
        self.count += 1
        tqdm.write(f"Error: {message_of(error)}", sys.stderr)


def _is_labelled(path: Path, ids: "CocoIds") -> bool:
    try:
        ids.image(path)
    except hogscan.Error:
        return False
    return True


def _labelled(sources: list[files.Source], ids: "CocoIds", report: _Failures) -> list[files.Source]:
    known = []
    for source in sources:
        try:
            ids.image(source.path)
            known.append(source)
        except hogscan.Error as error:
            report(error)
    return known


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option(
    "-o", "--output", type=PATH, help="A .jsonl, .csv or COCO .json file for the results."
)
@click.option("--draw", type=PATH, help="A folder for the pictures and videos with their boxes.")
@click.option("--export", type=PATH, help="A folder for the pictures and their boxes as labels.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["yolo", "voc", "coco"], case_sensitive=False),
    help="Of --export; yolo by default.",
)
@click.option("--crops", type=PATH, help="A folder for each object as a picture.")
@click.option("--every", type=click.IntRange(1), default=1, help="Scan each Nth frame of a video.")
@click.option("--resume", is_flag=True, help="Continue the run that wrote --output.")
@click.option(
    "--overwrite", is_flag=True, help="Replace --output, and other files that are in the way."
)
@click.option("--ids", "labels", type=PATH, help="COCO labels whose ids the COCO results take.")
@scan_options
def detect(
    model: str,
    inputs: tuple[Path, ...],
    output: Path | None,
    draw: Path | None,
    export: Path | None,
    kind: str | None,
    crops: Path | None,
    every: int,
    resume: bool,
    overwrite: bool,
    labels: Path | None,
    **options: Any,
) -> None:
    """Find objects in pictures, videos and folders of them.

    MODEL is face, person, face-linear, person-linear or a model file.
    Without --output, JSON Lines are printed.
    A bad file is reported, the rest go on, and the exit status is 1.
    """
    from hogscan.batch.coco_ids import CocoIds
    from hogscan.batch.dataset import FORMATS
    from hogscan.batch.exporting import Exporter
    from hogscan.batch.output import Output, Printed, Results
    from hogscan.batch.run import Run

    if resume and (overwrite or output is None):
        raise click.UsageError("--resume needs --output, and does not go with --overwrite")
    if resume and (export or crops):
        raise click.UsageError("--resume does not go with --export or --crops")
    if kind and not export:
        raise click.UsageError("--format needs --export")
    target = None if output is None else Output(output, resume, overwrite)
    if labels is not None and not (target and target.is_coco):
        raise click.UsageError("--ids needs an --output that ends in .json")
    detector = hogscan.load(model)
    check_options(detector.detect, options)
    ids = None if labels is None else CocoIds(labels, options["only"] or detector.labels)

    failures = _Failures()
    sources, skipped = files.find_sources(inputs, failures)
    if draw is not None:
        sources = targets.with_drawings(sources, inputs, draw)
    outputs = Outputs(False, _ADVICE_WHEN_RESUMING) if resume else Outputs(overwrite)
    dataset = FORMATS[kind or "yolo"](export, detector.labels, outputs) if export else None
    exporter = Exporter(dataset, crops, detector.labels, outputs)
    if exporter.folders:
        sources = targets.with_stems(sources, inputs)
    if dataset is not None and not overwrite:
        dataset.check({source.stem for source in sources})
    drawings = [source.drawing for source in sources if source.drawing]
    refuse_inputs(
        [*(target.paths if target else []), *drawings, *exporter.targets(sources)],
        chain(
            filter(None, [model_file(model), labels]),
            (source.path for source in sources),
            (drawing for drawing in drawings if ids and _is_labelled(drawing, ids)),
        ),
    )
    for folder in filter(None, [draw, *exporter.folders]):
        targets.make_folder(folder, inputs, sources)
    if ids is not None:
        sources = _labelled(sources, ids, failures)
    if not any(source.path.exists() for source in sources):
        target = None  # A mistyped input leaves no empty results behind.

    with ExitStack() as stack:
        results: Results = Printed()
        if target is not None:
            opened = target.open(detector, options | {"every": every}, ids, sources)
            results = stack.enter_context(opened)
        unfinished = (one for one in sources if files.identity(one.path) not in results.finished)
        outputs.check(source.drawing for source in unfinished if source.drawing)
        outputs.check(exporter.targets(sources))
        results.begin()
        if dataset is not None:
            dataset.begin()
            stack.callback(dataset.finish)
        # Results that go to the terminal show the progress themselves.
        hidden = True if target is None and sys.stdout.isatty() else None
        bar = stack.enter_context(tqdm(total=len(sources), unit="image", disable=hidden))
        stamps = target is not None and not target.is_coco
        run = Run(
            detector, options, every, results.finished, stamps, outputs, exporter, failures, bar
        )
        for result in stack.enter_context(closing(run.results(sources))):
            results.write(result)
    if skipped:
        click.echo(f"Skipped {len(skipped)} file(s) that are not pictures or videos.", err=True)
    if failures.count:
        click.echo(f"Finished, with {failures.count} error(s).", err=True)
        sys.exit(1)
