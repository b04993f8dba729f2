from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load
from nirfield.cli.options import FILE, json_option, model_argument
from nirfield.cli.read_options import read_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("predict")
@model_argument
@data_argument
@click.option("--model", "more_models", type=FILE, multiple=True, help="Also judge with this model.")
@click.option(
    "--claim",
    metavar="LABEL",
    help="The class that every sample is said to be.  [default: the column `claim`]",
)
@json_option
@read_options
def command(
    model_path: Path,
    more_models: tuple[Path, ...],
    data: tuple[str, ...],
    claim: str | None,
    as_json: bool,
    reading: "ReadOptions",
) -> None:
    """Judge stored spectra with a model: a result for each sample and target.

    DATA is a file, a folder or a project; MODE=PATH names its mode. With a claim or specification limits, the
    exit code is 0 if every sample passed, 3 if one failed, or 4 if some are undecided.
    """
    from nirfield.cli.verdicts import finish_with_results
    from nirfield.modelling.combine import as_one
    from nirfield.modelling.predict import predict

    model = as_one([model_path, *more_models])
    finish_with_results(predict(model, load(data, reading, keep_blank=True), claim), model, as_json)
