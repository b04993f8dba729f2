import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.options import json_option, operator_option, project_option
from nirfield.text import printable
from nirfield_models.words import some_of

if TYPE_CHECKING:
    from nirfield.project import Project, StoredCheck


@click.command("confirm")
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
@click.option(
    "--check",
    "numbers",
    type=click.IntRange(1, 2**62),
    multiple=True,
    metavar="N",
    help="A check by its number. Repeatable.",
)
@click.option("--label", metavar="LABEL", help="What the samples really are.  [default: what each passed as]")
@click.option("--target", metavar="COLUMN", help="The column of that class.  [default: the model's]")
@click.option("--reason", default="", metavar="TEXT", help="How it is known, such as a lab report's number.")
@click.option("--withdraw", is_flag=True, help="Take the confirmation back. It stays on record.")
@operator_option
@project_option
@json_option
def command(
    samples: tuple[str, ...],
    numbers: tuple[int, ...],
    label: str | None,
    target: str | None,
    reason: str,
    withdraw: bool,
    operator: str | None,
    project: Path,
    as_json: bool,
) -> None:
    """Confirm the class of checked samples, so that their scans train it.

    Without SAMPLE or --check, lists the checks that nobody has confirmed.
    """
    from nirfield.project import Project

    named = bool(samples or numbers)
    if not named and (label is not None or target or reason or withdraw):
        raise click.UsageError("Name a SAMPLE, or a check with --check.")
    if label is not None and (withdraw or not label.strip()):
        raise click.UsageError("Give either a label or --withdraw.")
    with Project(project, read_only=not named, operator=operator) as store:
        if named:
            checks = [*(_only_check(store, sample) for sample in samples), *map(store.checks.get, numbers)]
            labels = {check.id: "" if withdraw else label or _passed_as(check, target) for check in checks}
            store.checks.confirm(labels, target=target, reason=reason)
            checks = list(map(store.checks.get, labels))
        else:
            checks = [check for check in _standing(store.checks.all()) if not check.confirmed]
    if as_json:
        fields = ("sample", "claim", "status", "confirmed")
        click.echo(
            json.dumps([{"check": c.id, **{name: getattr(c, name) for name in fields}} for c in checks])
        )
    else:
        click.echo("\n".join(printable(_line(check)) for check in checks) or "No check is unconfirmed.")


def _standing(checks: "list[StoredCheck]") -> "list[StoredCheck]":
    return [check for check in checks if check.superseded_by is None and check.status != "bad_scan"]


def _only_check(project: "Project", sample: str) -> "StoredCheck":
    checks = _standing(project.checks.of_sample(sample))
    if not checks:
        raise click.ClickException(printable(f"{project.path} has no finished check of '{sample}'."))
    if len(checks) > 1:
        # An id may be a barcode that many cartons share.
        numbers = some_of((f"{check.id} ({check.status})" for check in checks), 10)
        raise click.ClickException(printable(f"'{sample}' has the checks {numbers}. Choose with --check."))
    return checks[0]


def _passed_as(check: "StoredCheck", target: str | None) -> str:
    if check.proposed_label is None or target not in (None, check.class_target):
        raise click.ClickException(
            printable(
                f"Check {check.id} of '{check.sample}' passed as no class. Say what it is with --label."
            )
        )
    return check.proposed_label


def _line(check: "StoredCheck") -> str:
    confirmed = ", ".join(f"{target} {label}" for target, label in check.confirmed.items())
    facts = [
        check.claim and f"claimed {check.claim}",
        check.status,
        f"confirmed: {confirmed}" if confirmed else "unconfirmed",
    ]
    return f"Check {check.id}  {check.time:%Y-%m-%d %H:%M}  {check.sample}: {', '.join(filter(None, facts))}"
