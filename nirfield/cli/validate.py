from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load
from nirfield.cli.options import force_option, json_option, known_target_option, model_argument, report_option
from nirfield.cli.read_options import read_options
from nirfield.cli.report import check_report_name, write_report

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("validate")
@model_argument
@data_argument
@known_target_option
@report_option
@json_option
@force_option
@read_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    target: str | None,
    report: Path | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Check a model against known samples.

    Samples that the model was trained on are recognised and left out. The exit code is 3 if the model no
    longer holds.
    """
    from nirfield.cli.outputs import check_outputs
    from nirfield.cli.summary import Tested, holds, print_summary
    from nirfield.modelling.predict import as_model
    from nirfield.modelling.validate import validate_heads

    check_report_name(report)
    check_outputs([report], [model_path, *data], force)
    model = as_model(model_path)
    tables = load(data, reading)
    heads = validate_heads(model, tables, target)
    tested = [Tested(head, own.figures, own.notes, own.history) for head, own in heads]
    print_summary(model, tested, as_json)
    if report:
        from nirfield.reports import validation_report

        write_report(lambda: validation_report(model, heads, tables), report, force, as_json)
    if holds(tested) is False:
        raise click.exceptions.Exit(3)
