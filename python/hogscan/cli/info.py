"""`hogscan info`."""

import click

import hogscan


@click.command()
def info() -> None:
    """Print the version, instruction set and threads."""
    click.echo(f"hogscan {hogscan.__version__}")
    available = ", ".join(hogscan.available_targets())
    click.echo(f"instruction set: {hogscan.active_target()} (available: {available})")
    click.echo(f"threads: {hogscan.default_threads()}")
