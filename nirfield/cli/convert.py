from pathlib import Path
from typing import TYPE_CHECKING

import click

from nirfield.cli.options import FILE, force_option
from nirfield.cli.read_options import read_options

if TYPE_CHECKING:
    from nirfield_drivers.formats import ReadOptions


@click.command("convert")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    required=True,
    type=FILE,
    help="The file to write: .csv for a wide table, .jdx for JCAMP-DX.",
)
@force_option
@read_options
def command(files: tuple[str, ...], output: Path, force: bool, reading: "ReadOptions") -> None:
    """Turn files or folders of spectra into one table, in their own units."""
    from nirfield.cli.loading import load, print_notes
    from nirfield.cli.outputs import check_outputs
    from nirfield.cli.progress import progress_bar
    from nirfield.text import printable
    from nirfield_drivers.formats import SPECTRA_SUFFIXES, identical_spectra, write_spectra
    from nirfield_models.files import atomic_write
    from nirfield_models.words import some_of

    if output.suffix.lower() not in SPECTRA_SUFFIXES:
        raise click.BadParameter(f"End the name in one of: {', '.join(SPECTRA_SUFFIXES)}.", param_hint="-o")
    check_outputs([output], files, force)
    tables = load(files, reading, keep_blank=True)
    if groups := identical_spectra(tables):
        print_notes([f"Samples with an identical spectrum: {some_of(' = '.join(g[:5]) for g in groups)}."])
    with progress_bar() as report, atomic_write(output, force) as file:
        write_spectra(tables, file, output.suffix, lambda done, total: report("Writing", done / total))
    count = sum(map(len, tables))
    click.echo(f"Wrote {count} {'spectrum' if count == 1 else 'spectra'} to {printable(str(output))}.")
