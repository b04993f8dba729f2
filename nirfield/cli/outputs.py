"""The files that a command is about to write."""

from collections.abc import Sequence
from pathlib import Path

import click

from nirfield.data import split_mode
from nirfield.errors import NirfieldError
from nirfield.project import is_project
from nirfield_drivers.formats import files_in, is_readable
from nirfield_models.files import check_writable


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[str | Path], force: bool) -> None:
    """Fail before the work starts. Not even `force` replaces an input, a project or another output."""
    sample_sheet = click.get_current_context().params.get("sample_sheet")
    taken = [split_mode(source)[1] for source in [*inputs, sample_sheet] if source]
    folders = [path for path in taken if path.is_dir()]
    taken += (folder / name for folder in folders for name in files_in(folder) if is_readable(name))
    for output in filter(None, outputs):
        if any(_is_same_file(output, path) for path in taken) or is_project(output):
            raise NirfieldError(f"Writing {output} would destroy what it holds. Choose another name.")
        for folder in folders if is_readable(output) else ():
            if output.resolve().is_relative_to(folder.resolve()):
                raise NirfieldError(
                    f"{output} would be read with the scans in {folder} from now on. Write it elsewhere."
                )
        check_writable(output, force)
        taken.append(output)


def _is_same_file(one: Path, other: Path) -> bool:
    if one.exists():
        return other.exists() and one.samefile(other)
    return one.name == other.name and one.resolve() == other.resolve()
