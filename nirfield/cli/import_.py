import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, print_notes
from nirfield.cli.options import json_option, operator_option, project_option
from nirfield.cli.progress import fitting_progress, progress_bar
from nirfield.cli.read_options import read_options
from nirfield.text import printable

if TYPE_CHECKING:
    from nirfield.project import Imported, SameId
    from nirfield_drivers.formats import ReadOptions

_SAME_ID: "click.Choice[SameId]" = click.Choice(["replicates", "separate"])
_MOST_IDS = 50


@click.command("import")
@data_argument
@click.option("--list", "as_list", is_flag=True, help="Take tables without spectra as samples to measure.")
@click.option(
    "--same-id",
    type=_SAME_ID,
    help="Whether new scans under an id in use are more of that sample, or of another.  [default: ask]",
)
@click.option(
    "--force", is_flag=True, help="Replace labels and lab values that differ. The old stay on record."
)
@click.option("--dry-run", is_flag=True, help="Say what was understood and would be added. Store nothing.")
@operator_option
@project_option
@json_option
@read_options
def command(
    data: tuple[str, ...],
    as_list: bool,
    same_id: "SameId | None",
    force: bool,
    dry_run: bool,
    operator: str | None,
    project: Path,
    as_json: bool,
    reading: "ReadOptions",
) -> None:
    """Add spectra, sample lists and lab values to the project: all of them or, on an error, none.

    DATA is a file, a folder or another project; MODE=PATH names its mode. A table without spectra is joined
    by sample id. What the project holds already is not added again.
    """
    from tempfile import TemporaryDirectory

    from nirfield.errors import IdsInUse, NirfieldError
    from nirfield.importing import read_contents
    from nirfield.project import Project, is_project
    from nirfield.project.disks import is_writable

    if not dry_run and not is_writable(project):
        raise NirfieldError(f"The project {project} cannot be written. Check its folder and permissions.")
    samples = []
    if is_project(project):
        with Project(project, read_only=True) as store:
            samples = store.samples.names()
    with progress_bar() as report:
        contents = read_contents(data, reading, lambda done, total: report("Reading", done / total), samples)
    print_notes(contents.notes)
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "empty.db") if dry_run and not project.exists() else project
        with Project(path, create=True, operator=operator) as store:
            add = fitting_progress()(
                partial(
                    store.import_data, **vars(contents), as_list=as_list, overwrite=force, dry_run=dry_run
                )
            )
            try:
                outcome = add(same_id=same_id)
            except IdsInUse as error:
                if not sys.stdin.isatty():
                    raise
                click.echo(printable(str(error)), err=True)
                question = "Are the new scans replicates of those samples, or separate samples?"
                outcome = add(same_id=click.prompt(question, type=_SAME_ID, err=True))
    lines = [*(contents.describe() if dry_run else ()), *_lines(outcome, project, dry_run)]
    click.echo(json.dumps(asdict(outcome)) if as_json else "\n".join(map(printable, lines)))


def _lines(outcome: "Imported", project: Path, dry_run: bool) -> list[str]:
    from nirfield.importing import additions, remarks

    if added := additions(outcome):
        lines = [f"{'Would add' if dry_run else 'Added'} to {project}: {added}."]
    else:
        lines = [f"Nothing new {'would be' if dry_run else 'was'} added to {project}."]
    lines += remarks(outcome, _MOST_IDS)
    if outcome.unmatched:
        lines.append("Correct the ids left out, or pass --list if the samples are still to be measured.")
    if outcome.unconfirmed:
        lines.append("`nirfield confirm` confirms a check's label.")
    return lines
