"""A command whose `--help` lists its options by purpose."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from nirfield.cli.read_options import READ_OPTIONS


class Grouped(click.Command):
    """`groups` has the parameters' names under each heading. The read options, and any others, follow."""

    def __init__(self, *arguments: Any, groups: Mapping[str, Sequence[str]], **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._groups = {**groups, "Reading files": tuple(READ_OPTIONS)}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
        records = {each.name: record for each in options if (record := each.get_help_record(ctx))}
        sections = {heading: [records.pop(name) for name in names] for heading, names in self._groups.items()}
        for heading, rows in (sections | {"Other options": list(records.values())}).items():
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=22)
