import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.loading import data_argument, load, print_notes
from nirfield.cli.options import FILE, json_option
from nirfield.cli.read_options import read_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("select")
@data_argument
@click.option("-n", "count", type=click.IntRange(1), required=True, metavar="N", help="How many to choose.")
@click.option("--model", type=FILE, help="Choose what this model has not seen.")
@click.option("--target", metavar="COLUMN", help="The column of lab values.  [default: the model's]")
@json_option
@read_options
def command(
    data: tuple[str, ...],
    count: int,
    model: Path | None,
    target: str | None,
    as_json: bool,
    reading: "ReadOptions",
) -> None:
    """Choose the samples most worth a lab value.

    Samples that have one already count as covered, and are not chosen.
    """
    from nirfield.cli.summary import print_table
    from nirfield.modelling.select import select
    from nirfield.wording.tables import Table, percent

    chosen = select(load(data, reading), count, model, target)
    if as_json:
        click.echo(json.dumps(list(map(asdict, chosen)), indent=1))
    else:
        rows = [[each.sample, percent(each.gain), each.reason] for each in chosen]
        print_table(Table("The most useful first", ["Sample", "Uncertainty removed", "Why"], rows))
    if len(chosen) < count:
        print_notes([f"Only {len(chosen)} samples with good scans lack an answer."])
