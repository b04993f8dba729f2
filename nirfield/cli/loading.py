"""DATA arguments, read with progress."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from nirfield.cli.progress import progress_bar
from nirfield.text import printable, with_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions
    from nirfield_drivers.table import SpectraTable

data_argument = click.argument("data", nargs=-1, required=True)


def load(data: Sequence[str], reading: "ReadOptions", keep_blank: bool = False) -> "list[SpectraTable]":
    return load_each([data], reading, keep_blank)[0]


def load_each(
    groups: Sequence[Sequence[str]], reading: "ReadOptions", keep_blank: bool = False
) -> "list[list[SpectraTable]]":
    """For a command with several kinds of DATA, which share the options."""
    from nirfield.data import load_groups

    with progress_bar() as report:
        loaded = load_groups(
            groups, reading, lambda done, total: report("Reading", done / total), keep_blank=keep_blank
        )
    print_notes(note for tables in loaded for table in tables for note in table.notes)
    return loaded


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"Note: {printable(with_options(note))}", err=True)
