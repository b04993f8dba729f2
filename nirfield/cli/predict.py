from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load
from nirfield.cli.options import json_option, model_argument
from nirfield.cli.read_options import read_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("predict")
@model_argument
@data_argument
@click.option("--claim", metavar="LABEL", help="The class that every sample is said to be.")
@json_option
@read_options
def command(
    model_path: Path, data: tuple[str, ...], claim: str | None, as_json: bool, reading: "ReadOptions"
) -> None:
    """Judge stored spectra with a model: one result a sample.

    DATA is a file, a folder or a project; MODE=PATH names its mode. With a claim or specification limits, the
    exit code is 0 if every sample passed, 3 if one failed, or 4 if some could not be judged.
    """
    from nirfield.cli.verdicts import finish_with_results
    from nirfield.prediction import as_model, predict

    model = as_model(model_path)
    finish_with_results(predict(model, load(data, reading, keep_blank=True), claim), model, claim, as_json)
