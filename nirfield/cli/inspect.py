import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from nirfield.cli.loading import load, print_notes
from nirfield.cli.options import force_option, json_option, report_option
from nirfield.cli.read_options import READ_OPTIONS, read_options
from nirfield.cli.report import check_report_name, write_report
from nirfield.text import printable

if TYPE_CHECKING:
    from nirfield.inspecting.comparison import Comparison
    from nirfield.inspecting.spectra import FirstLook
    from nirfield_drivers.formats import ReadOptions
    from nirfield_models.frozen.model import Model


@click.command("inspect")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="[MODE=]LOW:HIGH",
    help="Look only at this part of the axis. May repeat.",
)
@click.option("--preprocess", metavar="STEPS", help="Before the PCA, as in `train`.  [default: snv]")
@click.option(
    "--colour",
    "--color",
    "colours",
    multiple=True,
    metavar="COLUMN",
    help="Colour the report's plots by this. May repeat.  [default: each of the first few]",
)
@click.option("--target", metavar="COLUMN", help="Compare models on this column.  [default: their own]")
@report_option
@json_option
@force_option
@read_options
def command(
    paths: tuple[str, ...],
    ranges: tuple[str, ...],
    preprocess: str | None,
    colours: tuple[str, ...],
    target: str | None,
    report: Path | None,
    as_json: bool,
    force: bool,
    reading: "ReadOptions",
) -> None:
    """Take a first look at spectra, or describe and compare models.

    \b
    inspect DATA...           Range, noise, outliers, and flaws in the design
    inspect MODEL...          What each needs, and how it was built and tested
    inspect MODEL... DATA...  Also each one's error on the same samples
    """
    from nirfield import reports
    from nirfield.cli.outputs import check_outputs
    from nirfield_models.frozen.file import is_model_file
    from nirfield_models.frozen.model import load_model

    named = [path for path in paths if is_model_file(Path(path))]
    data = [path for path in paths if path not in named]
    _refuse(
        ["ranges", "preprocess", "colours"], bool(named), "is for a first look at spectra, without a model"
    )
    _refuse(["colours"], not report, "is for the plots of a --report")
    _refuse(["target"], not (named and data), "is for comparing models on data")
    _refuse(list(READ_OPTIONS), not data, "is for reading spectra, and only models were given")
    check_report_name(report)
    check_outputs([report], paths, force)
    if named:
        models = {path: load_model(path) for path in named}
        if len({Path(path).name for path in models}) == len(models):
            models = {Path(path).name: model for path, model in models.items()}
        comparisons = []
        if data:
            from nirfield.inspecting.comparison import compare

            comparisons = compare(models, load(data, reading), target)
        _print_models(models, comparisons, as_json)
        if report:
            write_report(lambda: reports.models_report(models, comparisons), report, force, as_json)
        return

    from nirfield.inspecting.spectra import first_look

    look = first_look(load(data, reading), ranges=ranges, preprocess=preprocess)
    _print_look(look, as_json)
    if report:
        write_report(lambda: reports.first_look_report(look, colours), report, force, as_json)


def _refuse(names: Sequence[str], unused: bool, why: str) -> None:
    context = click.get_current_context()
    for option in context.command.params if unused else ():
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} {why}.")


def _print_look(look: "FirstLook", as_json: bool) -> None:
    from nirfield.cli.summary import print_facts, print_table
    from nirfield.inspecting.findings import SIMULATED, columns_table, mode_facts

    if as_json:
        click.echo(json.dumps(look.as_json(), indent=1))
    else:
        print_table(columns_table(look))
        for number, mode in enumerate(look.modes):
            if mode.name or number:
                click.secho("\n" * bool(number) + printable(mode.name), bold=True)
            print_facts(mode_facts(mode))
    print_notes(look.warnings)
    if look.simulated:
        click.secho(SIMULATED, bold=True, err=as_json)


def _print_models(models: "dict[str, Model]", comparisons: "Sequence[Comparison]", as_json: bool) -> None:
    from nirfield.cli.summary import print_facts, print_head_tables, print_table
    from nirfield.inspecting.models import all_facts, comparison_table, described, model_facts, side_by_side
    from nirfield.wording.models import cautions, title

    if as_json:
        each = [{"file": name, **described(model)} for name, model in models.items()]
        click.echo(json.dumps({"models": each, "comparisons": [c.as_json() for c in comparisons]}, indent=1))
        return
    if len(models) > 1:
        for table in side_by_side(models):
            print_table(table)
    else:
        (model,) = models.values()
        print_facts(model_facts(model))
        for head in model.heads:
            click.secho(f"\n{printable(title(head))}", bold=True, underline=True)
            print_head_tables(head, head.validation)
            print_facts(all_facts(head))
            print_notes(head.provenance["notes"])
        click.echo(nl=bool(comparisons))
    for comparison in comparisons:
        print_table(comparison_table(comparison))
        print_notes(comparison.notes)
    for name, model in models.items():
        for caution in dict.fromkeys(line for head in model.heads for line in cautions(head)):
            click.secho(f"{printable(name)}: {caution}", bold=True)
