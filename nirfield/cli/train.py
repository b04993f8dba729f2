from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from nirfield.cli.help_groups import Grouped
from nirfield.cli.loading import data_argument, load_each
from nirfield.cli.options import (
    by_name,
    by_target,
    description_option,
    force_option,
    json_option,
    lists_by_target,
    model_output_option,
    name_option,
    report_option,
)
from nirfield.cli.progress import fitting_progress
from nirfield.cli.read_options import read_options
from nirfield.cli.report import check_report_name, write_report
from nirfield.modelling.recipe import Recipe, parse_limits
from nirfield.text import error_message, printable
from nirfield_models.kinds import Kind
from nirfield_models.methods import EFFORTS, method_names
from nirfield_models.preprocessing.named import USAGE

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


_GROUPS = {
    "What to model": ("target", "kind", "unit", "limits"),
    "Authenticity": ("genuine", "adulterants"),
    "What to write": ("output", "name", "description", "report", "as_json", "force"),
    "Method": ("method", "effort", "factors", "as_published"),
    "A lab's own procedure": ("ranges", "preprocess", "exclude", "replicates", "repack"),
    "Validation and gate": ("group", "false_rejection", "seed"),
    "Computing": ("jobs", "scheduler"),
}


@click.command("train", cls=Grouped, groups=_GROUPS, context_settings={"show_default": True})
@data_argument
@click.option(
    "--target",
    multiple=True,
    default=["label"],
    metavar="COLUMN",
    help="A column of classes or lab values. May repeat.",
)
@model_output_option
@click.option(
    "--method",
    multiple=True,
    callback=by_target(click.Choice(method_names())),
    metavar="[TARGET=]NAME",
    help=f"{', '.join(method_names())}.  [default: {Recipe.method}]",
)
@click.option(
    "--genuine",
    multiple=True,
    callback=by_target(str),
    metavar="[TARGET=]LABEL",
    help="A one-class model of this label. Other samples only test it.",
)
@click.option(
    "--adulterant",
    "adulterants",
    multiple=True,
    callback=by_name,
    metavar="NAME=DATA",
    help="Test for it, from scans of it: pure, or spiked with a column `level` in per cent. May repeat.",
)
@click.option("--effort", type=click.Choice(EFFORTS), default=Recipe.effort, help="The size of the search.")
@click.option(
    "--kind",
    multiple=True,
    callback=by_target(click.Choice(get_args(Kind))),
    metavar="[TARGET=]class|quantity",
    help="Whether numbers are class codes or amounts.",
)
@click.option(
    "--group",
    metavar="COLUMN",
    help="What validation holds out whole, or `sample`.  [default: instrument, batch, lot or day]",
)
@click.option(
    "--replicates", type=int, help="Scans averaged into one spectrum.  [default: 3, or all there are]"
)
@click.option(
    "--false-rejection",
    default=Recipe.false_rejection,
    help="The share of genuine samples that may be refused.",
)
@click.option(
    "--unit",
    multiple=True,
    callback=by_target(str),
    metavar="[TARGET=]TEXT",
    help="The quantity's unit, such as %.",
)
@click.option(
    "--limits",
    multiple=True,
    callback=by_target(parse_limits),
    metavar="[TARGET=]LOW:HIGH",
    help="Specification limits. Either may be left out.",
)
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="[TARGET=][MODE=]LOW:HIGH",
    help="Read only this part of the axis, in the gate too. May repeat.",
)
@click.option(
    "--preprocess",
    multiple=True,
    callback=by_target(str),
    metavar="[TARGET=]STEPS",
    help=f"In place of the method's own, such as snv,d1:15. The steps are {USAGE}; or none.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="[TARGET=]ID[:REASON]",
    help="Leave a sample out. The model records it, and the error with it counted. May repeat.",
)
@click.option(
    "--repack", is_flag=True, help="The samples were repacked between scans, so checks ask for that."
)
@click.option("--factors", type=int, help="For pls and mdw-pls.  [default: by cross-validation]")
@click.option("--as-published", is_flag=True, help="FiNLDA and the MDW weights as their papers print them.")
@click.option("--seed", default=Recipe.seed, help="Decides the splits.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Tasks at once.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the searches on this Dask cluster.")
@name_option
@description_option
@report_option
@json_option
@force_option
@read_options
def command(
    data: tuple[str, ...],
    output: Path,
    adulterants: dict[str, list[str]],
    name: str | None,
    description: str | None,
    jobs: int | None,
    scheduler: str | None,
    report: Path | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
    **choices: Any,
) -> None:
    """Build a model from known samples, validate it, and save it.

    DATA is a file, a folder or a project. MODE=PATH names a mode, as in 1mm=a.csv 10mm=b.csv; modes are
    joined by sample id. Rows whose `set` is `test` are kept for validation.
    """
    from nirfield.cli.outputs import check_outputs

    for listed in ("ranges", "exclude"):
        choices[listed] = lists_by_target(choices[listed], choices["target"])
    check_report_name(report)
    check_outputs([output, report], [*data, *chain(*adulterants.values())], force)
    tables, *named = load_each([data, *adulterants.values()], reading)
    choices["adulterants"] = dict(zip(adulterants, named, strict=True))

    from nirfield.cli.summary import print_saved
    from nirfield.modelling.train import train
    from nirfield.modelling.workers import workers

    with workers(jobs, scheduler), fitting_progress():
        training = train(tables, name=name or "", description=description or "", **choices)
    training.model.save(output, force)
    print_saved(training.model, output, as_json)
    if report:
        from nirfield import reports

        try:
            write_report(lambda: reports.model_report(training), report, force, as_json)
        except Exception as error:  # Whatever it was, nobody should think that the training is lost.
            raise click.ClickException(
                f"The model is saved as {printable(str(output))}, but its report could not be written: "
                f"{error_message(error)}"
            ) from error
