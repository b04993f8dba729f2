from datetime import datetime
from pathlib import Path

import click

from nirfield.cli.options import FILE, force_option, project_option
from nirfield.cli.progress import progress_bar
from nirfield.text import printable


@click.command("export")
@click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    help="Spectra go to .csv or .jdx; results to .html (a report), .xlsx, .json or, with --results, .csv.",
)
@click.option(
    "--results", is_flag=True, help="Write the results of checks, one row for each check and target."
)
@click.option(
    "--wide", is_flag=True, help="Write the results with one row a check, and columns for each target."
)
@click.option(
    "--date", "days", metavar="DAY[:DAY]", help="Only these days' results: today, or such as 2027-01-31."
)
@click.option("--operator", metavar="NAME", help="Only this operator's results.")
@click.option("--failures", is_flag=True, help="Only the results of checks that did not pass.")
@click.option(
    "--sample", "samples", multiple=True, metavar="ID", help="Only this sample's results. Repeatable."
)
@click.option("--latest", is_flag=True, help="Of the results for one id and target, only the last.")
@click.option("--checks", is_flag=True, help="Write the spectra of field checks, not those of known samples.")
@force_option
@project_option
def command(
    output: Path,
    results: bool,
    wide: bool,
    days: str | None,
    operator: str | None,
    failures: bool,
    samples: tuple[str, ...],
    latest: bool,
    checks: bool,
    force: bool,
    project: Path,
) -> None:
    """Write the project's spectra or results to a file. Rejected and excluded scans are left out."""
    from nirfield.cli.outputs import check_outputs
    from nirfield.exporting import REPORT_SUFFIXES, write_checks, write_scans
    from nirfield.project import CheckFilter, Project
    from nirfield.project.filters import parse_days
    from nirfield_drivers.formats import ROW_SUFFIXES, SPECTRA_SUFFIXES
    from nirfield_models.files import atomic_write
    from nirfield_models.progress import reporting, steady

    suffix = output.suffix.lower()
    if suffix not in (known := dict.fromkeys(SPECTRA_SUFFIXES + ROW_SUFFIXES + REPORT_SUFFIXES)):
        raise click.BadParameter(f"End the name in one of {', '.join(known)}.", param_hint="--output")
    first, last = parse_days(days or "", datetime.now().astimezone().date())
    wanted = CheckFilter(
        first_day=first, last_day=last, operator=operator, failures=failures, samples=samples, latest=latest
    )
    results = results or wide or latest or suffix not in SPECTRA_SUFFIXES
    for wrong, message in (
        (results and checks, "--checks writes spectra, to .csv or .jdx, and cannot go with results."),
        (wide and suffix in REPORT_SUFFIXES, "--wide shapes a table. A report has one entry a check anyway."),
        (
            not results and wanted != CheckFilter(),
            "--date, --operator, --failures and --sample pick results, not spectra. Add --results, or write "
            "an .html report.",
        ),
    ):
        if wrong:
            raise click.UsageError(message)
    check_outputs([output], [project], force)
    with (
        Project(project, read_only=True) as store,
        atomic_write(output, force) as file,
        progress_bar() as show,
        reporting(steady(show)),
    ):
        if results:
            written = f"{write_checks(store, wanted, file, suffix, wide)}."
        else:
            written = (
                write_scans(store, checks, file, suffix, lambda done, of: show("Writing", done / of)) + "."
            )
            if not checks and store.checks.recent(1):
                written += " For field checks, pass --results or --checks."
    click.echo(printable(f"Wrote {output}: {written}"))
