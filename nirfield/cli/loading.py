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
    from nirfield.data import load_tables

    with progress_bar() as report:
        tables = load_tables(
            data, reading, lambda done, total: report("Reading", done / total), keep_blank=keep_blank
        )
    print_notes(note for table in tables for note in table.notes)
    return tables


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"Note: {printable(with_options(note))}", err=True)
