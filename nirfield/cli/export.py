from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from nirfield.cli.options import FILE, force_option, project_option
from nirfield.cli.progress import fitting_progress, progress_bar
from nirfield.cli.report import SUFFIXES as REPORT_SUFFIXES
from nirfield.text import printable, some_of

if TYPE_CHECKING:
    from nirfield.project import Project, StoredResult


@click.command("export")
@click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    help="Spectra go to .csv or .jdx; results to .html (a report), .xlsx, .json or, with --results, .csv.",
)
@click.option("--results", is_flag=True, help="Write the results of field checks, one row a checked sample.")
@click.option("--latest", is_flag=True, help="Of the results for one id and target, write only the last.")
@click.option(
    "--sample", "samples", multiple=True, metavar="ID", help="Write only this sample's results. Repeatable."
)
@click.option("--checks", is_flag=True, help="Write the spectra of field checks, not those of known samples.")
@force_option
@project_option
def command(
    output: Path,
    results: bool,
    latest: bool,
    samples: tuple[str, ...],
    checks: bool,
    force: bool,
    project: Path,
) -> None:
    """Write the project's spectra or results to a file. Rejected and excluded scans are left out."""
    from nirfield.cli.outputs import check_outputs
    from nirfield.project import Project
    from nirfield_drivers.formats import ROW_SUFFIXES, SPECTRA_SUFFIXES
    from nirfield_models.files import atomic_write

    suffix = output.suffix.lower()
    if suffix not in (known := dict.fromkeys(SPECTRA_SUFFIXES + ROW_SUFFIXES + REPORT_SUFFIXES)):
        raise click.BadParameter(f"End the name in one of {', '.join(known)}.", param_hint="--output")
    results = results or latest or suffix not in SPECTRA_SUFFIXES
    if results and checks:
        raise click.UsageError("--checks writes spectra, to .csv or .jdx, and cannot go with results.")
    if samples and not results:
        raise click.UsageError(
            "--sample picks results, not spectra. Add --results, or write an .html report."
        )
    check_outputs([output], [project], force)
    with Project(project, read_only=True) as store, atomic_write(output, force) as file:
        if results:
            written = _write_results(store, chosen_results(store, latest, samples), file, suffix)
        else:
            written = _write_spectra(store, checks, file, suffix)
    click.echo(printable(f"Wrote {output}: {written}"))


def chosen_results(project: "Project", latest: bool, samples: Sequence[str] = ()) -> "list[StoredResult]":
    from nirfield.errors import NirfieldError

    results = project.results.all()
    if not results:
        raise NirfieldError(
            f"{project.path} holds no results. `nirfield scan --model` makes them; for spectra, write "
            "a .csv or .jdx file."
        )
    checked = dict.fromkeys(result.sample for result in reversed(results))
    if missing := [sample for sample in samples if sample not in checked]:
        raise NirfieldError(
            f"{project.path} holds no result for {some_of(missing)}. Last checked: {some_of(checked)}."
        )
    results = [result for result in results if not samples or result.sample in samples]
    return (
        list({(result.sample, result.target): result for result in results}.values()) if latest else results
    )


def _write_results(project: "Project", results: "list[StoredResult]", file: BinaryIO, suffix: str) -> str:
    from nirfield_drivers.formats import write_rows

    if suffix in REPORT_SUFFIXES:
        from nirfield.reports import checks_report

        with fitting_progress():
            file.write(checks_report(project, results).encode())
    else:
        write_rows([result.as_row() for result in results], file, suffix)
    return f"{len(results)} result{'s' * (len(results) != 1)}."


def _write_spectra(project: "Project", checks: bool, file: BinaryIO, suffix: str) -> str:
    from nirfield.errors import NirfieldError
    from nirfield_drivers.formats import write_spectra

    with fitting_progress():
        known = [] if checks else project.tables("known")
        tables = known or project.tables("checks")
    if not tables:
        raise NirfieldError(f"{project.path} holds no {'field checks' if checks else 'spectra'} yet.")
    with progress_bar() as report:
        write_spectra(tables, file, suffix, lambda done, total: report("Writing", done / total))
    written = f"{sum(map(len, tables))} spectra of {'known samples' if known else 'field checks'}."
    more = project.checks.recent(1) and not checks
    return written + (" For field checks, pass --results or --checks." if more else "")
