"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

FILE = click.Path(dir_okay=False, path_type=Path)

T = TypeVar("T")


def by_target(
    convert: Callable[[str], T],
) -> Callable[[click.Context, click.Parameter, tuple[str, ...]], dict[str, T]]:
    """For an option that repeats as TARGET=VALUE. A plain VALUE goes under empty text."""

    def parse(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, T]:
        values = {target: convert(value) for target, _, value in (text.rpartition("=") for text in given)}
        if len(values) < len(given):
            raise click.BadParameter("Give it once for each target, as in TARGET=VALUE.")
        return values

    return parse


def lists_by_target(given: tuple[str, ...], targets: tuple[str, ...]) -> dict[str, list[str]]:
    """For an option whose values add up. Text before an equals sign is a target only if it names one."""
    lists: dict[str, list[str]] = {}
    for text in given:
        target, _, value = text.partition("=")
        named = value and target.casefold() in map(str.casefold, targets)
        lists.setdefault(target.casefold() if named else "", []).append(value if named else text)
    return lists


def by_name(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    """For an option that repeats as NAME=DATA. A name that is given again gets more data."""
    sources: dict[str, list[str]] = {}
    for name, _, source in (text.partition("=") for text in given):
        if not (name and source):
            raise click.BadParameter("Write it as NAME=DATA, such as water=spiked.csv.")
        sources.setdefault(name, []).append(source)
    return sources


name_option = click.option(
    "--name", metavar="TEXT", help="What the model is called on screen and in reports."
)
description_option = click.option("--description", metavar="TEXT", help="What it is for, in a line.")
project_option = click.option(
    "--project",
    type=FILE,
    default="nirfield.db",
    show_default=True,
    help="The project file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
force_option = click.option("--force", is_flag=True, help="Replace files that exist.")
model_argument = click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
model_output_option = click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    help="The model file to write.",
)
report_option = click.option(
    "--report",
    type=FILE,
    metavar="OUT.html",
    help="Also write a report.",
)
known_target_option = click.option(
    "--target", metavar="COLUMN", help="The column of known answers.  [default: the model's]"
)
device_option = click.option(
    "--device", metavar="ADDRESS", help="Such as sim:nir-m-r2.  [default: the one attached]"
)
trace_option = click.option("--trace", type=FILE, help="Record the bytes exchanged with the instrument.")
operator_option = click.option(
    "--operator",
    envvar="NIRFIELD_OPERATOR",
    metavar="NAME",
    help="Signs what is added.  [default: the login]",
)
