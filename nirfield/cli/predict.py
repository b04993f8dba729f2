from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load
from nirfield.cli.options import FILE, force_option, json_option, model_argument
from nirfield.cli.read_options import read_options
from nirfield.text import printable

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions
    from nirfield_models.frozen.model import Model
    from nirfield_models.frozen.results import Result


@click.command("predict")
@model_argument
@data_argument
@click.option("--model", "more_models", type=FILE, multiple=True, help="Also judge with this model.")
@click.option(
    "--claim",
    metavar="LABEL",
    help="The class that every sample is said to be.  [default: the column `claim`]",
)
@click.option(
    "-o", "--output", type=FILE, help="Write a table with one row a sample, as .csv, .xlsx or .json."
)
@json_option
@force_option
@read_options
def command(
    model_path: Path,
    more_models: tuple[Path, ...],
    data: tuple[str, ...],
    claim: str | None,
    output: Path | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Judge stored spectra with a model: a result for each sample and target.

    DATA is a file, a folder or a project; MODE=PATH names its mode. With a claim or specification limits, the
    exit code is 0 if every sample passed, 3 if one failed, or 4 if some are undecided.
    """
    from nirfield.cli.verdicts import finish_with_results
    from nirfield.modelling.combine import as_one
    from nirfield.modelling.predict import predict
    from nirfield.wording.verdicts import exit_code

    if output:
        _check_output(output, [model_path, *more_models, *data], force)
    model = as_one([model_path, *more_models])
    results = list(predict(model, load(data, reading, keep_blank=True), claim))
    if output:
        click.echo(_write_table(results, model, output, force), err=as_json)
        if not as_json:
            raise click.exceptions.Exit(exit_code(results, model.is_test))
    finish_with_results(results, model, as_json)


def _check_output(output: Path, inputs: Sequence[str | Path], force: bool) -> None:
    from nirfield.cli.outputs import check_outputs
    from nirfield_drivers.formats import ROW_SUFFIXES

    if output.suffix.lower() not in ROW_SUFFIXES:
        raise click.BadParameter(f"End the name in one of {', '.join(ROW_SUFFIXES)}.", param_hint="--output")
    check_outputs([output], inputs, force)


def _write_table(results: "Sequence[Result]", model: "Model", output: Path, force: bool) -> str:
    """Says what was written."""
    from nirfield.exporting import prediction_rows
    from nirfield.wording.verdicts import tally
    from nirfield_drivers.formats import write_rows
    from nirfield_models.files import atomic_write

    with atomic_write(output, force) as file:
        write_rows(prediction_rows(results, model), file, output.suffix)
    return printable(f"Wrote {output}: {tally(results)}.")
