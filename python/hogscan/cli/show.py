"""`hogscan show`."""

from pathlib import Path

import click
from PIL import Image, PngImagePlugin

import hogscan
from hogscan.cli.common import PATH
from hogscan.cli.summary import describe
from hogscan.io.files import check_writable, replacing
from hogscan.io.images import opened_image

_SIGNATURE = ("Software", "hogscan show")
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PDF")


def _default_output(model: str) -> Path:
    """person.png may well be the user's own photo, so only an earlier drawing is replaced."""
    output = Path(f"{Path(model).stem}.png")
    if output.exists():
        with opened_image(output) as earlier:
            is_drawing = _SIGNATURE in earlier.info.items()
        if not is_drawing:
            raise hogscan.Error(f"{output} already exists; name the picture with --output")
    return output


@click.command()
@click.argument("model")
@click.option("--output", "-o", type=PATH, help="The picture to write; by default MODEL.png here.")
@click.option("--image", type=PATH, help="Draw this photo's features instead of the weights.")
def show(model: str, output: Path | None, image: Path | None) -> None:
    """Print a model's settings and draw its templates."""
    detector = hogscan.load(model)
    click.echo(describe(detector))
    output = output or _default_output(model)
    if image is not None and output.exists() and output.samefile(image):
        raise hogscan.Error(f"{output}: drawing would overwrite the input")
    kind = Image.registered_extensions().get(output.suffix.lower())
    if kind not in _FORMATS:
        raise hogscan.Error(f"{output}: the name must end in a picture format such as .png or .jpg")
    check_writable(output)
    if image is None:
        picture = hogscan.draw_weights(detector)
    else:
        picture = hogscan.draw_hog(image, detector.descriptor)
    signature = PngImagePlugin.PngInfo()
    signature.add_text(*_SIGNATURE)
    with replacing(output) as file:
        picture.save(file, kind, pnginfo=signature)
    click.echo(f"Saved {click.format_filename(output)}")
