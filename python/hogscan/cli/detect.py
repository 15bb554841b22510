"""`hogscan detect`."""

import json
from pathlib import Path
from typing import Any

import click

import hogscan
from hogscan.cli.common import PATH, scan_options


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option("--draw", type=PATH, help="A folder for the pictures with their boxes.")
@scan_options
def detect(model: str, inputs: tuple[Path, ...], draw: Path | None, **options: Any) -> None:
    """Find objects in pictures. MODEL is person, face or a model file."""
    detector = hogscan.load(model)
    for path in inputs:
        image = hogscan.read_image(path)
        found = detector.detect(image, **options)
        rows = [
            {"box": [round(edge, 2) for edge in box.tolist()], "score": round(score, 4)}
            for box, score in found
        ]
        click.echo(json.dumps({"file": str(path), "detections": rows}))
        if draw is not None:
            target = draw / path.name
            if target.exists() and target.samefile(path):
                raise hogscan.Error(f"{target}: drawing would overwrite the input")
            draw.mkdir(parents=True, exist_ok=True)
            hogscan.draw(image, found).save(target)
