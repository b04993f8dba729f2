"""A model and its validation on standard output."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from nirfield.cli.loading import print_notes
from nirfield.text import printable
from nirfield.wording.authenticity import challenge_table, detection_limits, detection_table
from nirfield.wording.models import (
    Table,
    cautions,
    class_table,
    head_facts,
    leaderboard_table,
    title,
    validation_facts,
)
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Figures

_MOST_LIMITS = 10


class Tested(NamedTuple):
    head: Head
    figures: Figures
    notes: Sequence[str]


def print_saved(model: Model, path: Path, as_json: bool) -> None:
    head = model.heads[0]
    if not as_json and len(model.heads) == 1 and not head.ancestry:
        _print_table(leaderboard_table(head))
    print_summary(model, [Tested(h, h.validation, h.provenance["notes"]) for h in model.heads], as_json)
    click.echo(f"Saved {printable(str(path))}", err=as_json)


def print_summary(model: Model, heads: Sequence[Tested], as_json: bool) -> None:
    several = len(model.heads) > 1
    if as_json:
        each = [_document(tested) for tested in heads]
        whole = {
            "name": model.name,
            "checksum": model.checksum,
            "useful": model.useful,
            "simulated": model.simulated,
        }
        click.echo(json.dumps(whole | ({"heads": each} if several else each[0]), indent=1))
    for head, figures, notes in heads:
        if not as_json:
            if several:
                click.secho(f"\n{printable(title(head))}", bold=True, underline=True)
            _print_table(class_table(figures, head.classes))
            _print_table(detection_table(head, _MOST_LIMITS))
            _print_table(challenge_table(figures))
            _print_columns([list(fact) for fact in head_facts(head) + validation_facts(figures, head.unit)])
        print_notes(f"{title(head)}: " * (several and as_json) + note for note in notes)
        for caution in cautions(head):
            click.secho(caution, bold=True, err=as_json)


def _document(tested: Tested) -> dict[str, Any]:
    head = tested.head
    recorded = ("wavelengths", "leaderboard", "tested_across", "recipe", "factors", "excluded")
    return {
        "method": head.method,
        "target": head.target,
        "applies_to": head.applies_to,
        "useful": head.useful,
        "validation": tested.figures,
        "notes": tested.notes,
        "detection_limits": [
            {"label": label, **limit._asdict(), "level": limit.level and 100 * limit.level}
            for label, limit in detection_limits(head)
        ],
        **{name: head.provenance.get(name) for name in recorded},
        "parent": head.ancestry[-1]["checksum"] if head.ancestry else None,
        "correction": head.ancestry[-1]["how"] if head.ancestry else None,
        "ancestry": head.ancestry,
    }


def _print_table(table: Table) -> None:
    if table.rows:
        click.secho(table.title, bold=True)
        _print_columns([table.header, *table.rows])
        click.echo()


def _print_columns(rows: list[list[str]]) -> None:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
