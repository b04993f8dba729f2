"""A model and its validation on standard output."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

import click

from nirfield.cli.loading import print_notes
from nirfield.text import printable
from nirfield.wording.authenticity import challenge_table, detection_limits, detection_table
from nirfield.wording.health import day_table, health_facts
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
from nirfield_models.monitoring.history import History

_MOST_LIMITS = 10
_NARROWEST = 18


class Tested(NamedTuple):
    head: Head
    figures: Figures
    notes: Sequence[str]
    #: Only `validate` has one, and only on new samples.
    history: History | None = None


def print_saved(model: Model, path: Path, as_json: bool) -> None:
    head = model.heads[0]
    if not as_json and len(model.heads) == 1 and not head.ancestry:
        print_table(leaderboard_table(head))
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
            "holds": holds(heads),
        }
        click.echo(json.dumps(whole | ({"heads": each} if several else each[0]), indent=1))
    for head, figures, notes, history in heads:
        if not as_json:
            if several:
                click.secho(f"\n{printable(title(head))}", bold=True, underline=True)
            print_head_tables(head, figures)
            facts = head_facts(head) + validation_facts(figures, head.unit)
            if history:
                print_table(day_table(history))
                facts += health_facts(history)
            print_facts(facts)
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
        "validation": tested.figures | ({} if tested.figures["samples"] else _of_no_sample(tested.figures)),
        "notes": tested.notes,
        "detection_limits": [
            {"label": label, **limit._asdict(), "level": limit.level and 100 * limit.level}
            for label, limit in detection_limits(head)
        ],
        **{name: head.provenance.get(name) for name in recorded},
        "parent": head.ancestry[-1]["checksum"] if head.ancestry else None,
        "correction": head.ancestry[-1]["how"] if head.ancestry else None,
        "ancestry": head.ancestry,
        **(_monitored(tested.history) if tested.history else {"holds": None}),
    }


def _of_no_sample(figures: Figures) -> dict[str, None]:
    """A challenge test alone has no genuine samples to take these shares of."""
    shares = ("accuracy", "accuracy_spread", "chance", "rejected", "inconclusive", "adulterated")
    return {name: None for name in shares if name in figures}


def print_head_tables(head: Head, figures: Figures) -> None:
    for table in (
        class_table(figures, head.classes),
        detection_table(head, _MOST_LIMITS),
        challenge_table(figures),
    ):
        print_table(table)


def holds(heads: Sequence[Tested]) -> bool | None:
    """False if any head fails, and True only if every one is shown to hold."""
    each = {tested.history.health.holds if tested.history else None for tested in heads}
    return False if False in each else None if None in each else True


def _monitored(history: History) -> dict[str, Any]:
    health = history.health
    return {
        "holds": health.holds,
        "departures": [departure._asdict() for departure in health.departures],
        "remedy": health.remedy,
        "days": [day._asdict() for day in history.by_day],
    }


def print_table(table: Table) -> None:
    if table.rows:
        click.secho(table.title, bold=True)
        _print_columns([table.header, *table.rows])
        click.echo()


def print_facts(facts: Iterable[tuple[str, str]]) -> None:
    _print_columns([list(fact) for fact in facts])


def _print_columns(rows: list[list[str]]) -> None:
    """On a terminal, long cells wrap within their column."""
    most = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    while most and sum(widths) + 2 * (len(widths) - 1) > most and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    for row in rows:
        cells = (
            wrap(cell, width) if len(cell) > width else [cell]
            for cell, width in zip(row, widths, strict=True)
        )
        for line in zip_longest(*cells, fillvalue=""):
            click.echo(
                "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
            )
