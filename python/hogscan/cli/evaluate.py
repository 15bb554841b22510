"""`hogscan evaluate`."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

import click

import hogscan
from hogscan.cli.common import PATH, overwrite_option, scan_options
from hogscan.cli.inputs import label_inputs, model_file
from hogscan.io.outputs import Outputs

_TEXT = """\
pictures               {images}
objects                {objects}
average precision      {average_precision:.3f}
log-average miss rate  {log_average_miss_rate:.3f}
at threshold {threshold:.3g}:
  precision            {precision:.3f} ({false_positives} false)
  recall               {recall:.3f} ({true_positives} found)"""


@click.command()
@click.argument("model")
@click.argument("labels", type=PATH)
@click.option("--iou", default=0.5, show_default=True, help="The overlap that counts as found.")
@click.option("--aspect", type=float, help="Give all boxes this width over height first.")
@click.option("--label", help="The class to score, if LABELS has several.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option("--report", type=PATH, help="A folder for curves and sheets of the mistakes.")
@overwrite_option
@scan_options
def evaluate(
    model: str, labels: Path, as_json: bool, report: Path | None, overwrite: bool, **options: Any
) -> None:
    """Score a model against labelled pictures.

    LABELS is a file or folder of COCO, VOC, YOLO, LabelMe, CVAT, Label Studio, VIA, Create ML,
    imglab or CSV labels, or a list of boxes.
    Precision and recall are taken at --threshold; the other figures count scores down to -1.
    """
    from hogscan.evaluation.report import prepare_report, write_report

    detector = hogscan.load(model)
    if report is not None:
        outputs = Outputs(overwrite)
        labelled = label_inputs(labels, options["label"], "val", outputs)
        prepare_report(report, chain([model_file(model)], labelled), outputs)
    evaluation = hogscan.evaluate(detector, labels, **options)
    figures = evaluation.summary()
    click.echo(json.dumps(figures) if as_json else _TEXT.format_map(figures))
    if report is not None:
        write_report(evaluation, report, overwrite=overwrite)
        click.echo(f"Saved the report in {click.format_filename(report)}", err=True)
