"""The `hogscan` command."""

import logging
import warnings
from typing import Any

import click

import hogscan
from hogscan.cli.common import message_of
from hogscan.cli.detect import detect
from hogscan.cli.evaluate import evaluate
from hogscan.cli.info import info
from hogscan.cli.show import show
from hogscan.cli.train import train


class _Commands(click.Group):
    """Bad input ends in a message, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (hogscan.Error, OSError, MemoryError) as error:
            raise click.ClickException(message_of(error)) from None


@click.group(
    cls=_Commands,
    commands=[detect, train, evaluate, show, info],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(hogscan.__version__)
def main() -> None:
    """Object detection with HOG features and a linear SVM."""
    # The decoders' remarks on metadata name no file, and a picture that is bad gets its own error.
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", category=UserWarning, module="PIL")
