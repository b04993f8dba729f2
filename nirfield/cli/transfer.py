from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load_each
from nirfield.cli.options import (
    force_option,
    json_option,
    known_target_option,
    model_argument,
    model_output_option,
)
from nirfield.cli.progress import fitting_progress
from nirfield.cli.read_options import read_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("transfer")
@model_argument
@data_argument
@model_output_option
@click.option(
    "--original",
    multiple=True,
    metavar="DATA",
    help="The same samples on the model's own instrument, which allows piecewise direct standardisation.",
)
@known_target_option
@json_option
@force_option
@read_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    output: Path,
    original: tuple[str, ...],
    target: str | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Adapt a model to another instrument.

    DATA is ten to twenty known samples, measured on the new instrument.
    """
    from nirfield.cli.outputs import check_outputs
    from nirfield.cli.summary import print_saved
    from nirfield.modelling.transfer import transfer

    check_outputs([output], [model_path, *data, *original], force)
    tables, originals = load_each([data, original], reading)
    with fitting_progress():
        model = transfer(model_path, tables, originals, target)
    model.save(output, force)
    print_saved(model, output, as_json)
