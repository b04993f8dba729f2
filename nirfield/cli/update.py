from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load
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


@click.command("update")
@model_argument
@data_argument
@model_output_option
@click.option("--bias-only", is_flag=True, help="Only correct a significant bias. Needs no old samples.")
@known_target_option
@json_option
@force_option
@read_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    output: Path,
    bias_only: bool,
    target: str | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Refit a model with new known samples.

    DATA has the samples that the model was trained on, which it recognises, and the new ones.
    """
    from nirfield.cli.loading import print_notes
    from nirfield.cli.outputs import check_outputs
    from nirfield.cli.summary import print_saved
    from nirfield.modelling.predict import as_model
    from nirfield.modelling.update import update
    from nirfield.modelling.workers import workers
    from nirfield.wording.models import title

    check_outputs([output], [model_path, *data], force)
    parent, tables = as_model(model_path), load(data, reading)
    with workers(), fitting_progress():
        model = update(parent, tables, target, bias_only=bias_only)
    model.save(output, force)
    print_saved(model, output, as_json)
    print_notes(f"'{title(head)}' stays as it was." for head in model.heads if head in parent.heads)
