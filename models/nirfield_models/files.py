"""Writing a file whole or not at all."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_writable(path: Path, overwrite: bool) -> None:
    """Fail now, before long work whose result would have nowhere to go."""
    if path.exists() and not path.is_file():
        raise FileExistsError(f"{path} exists, and is no ordinary file. Choose another name.")
    if os.path.lexists(path) and not overwrite:
        raise _exists(path)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist.")
    # Permissions do not show a read-only share or drive, so only an attempt tells.
    trial = _partial(path)
    try:
        trial.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(f"{path} cannot be written: {error.strerror}. Choose another folder.") from error
    trial.unlink()
    if sys.platform == "win32" and path.exists():
        # Only Windows refuses to replace a file that is open or read-only.
        try:
            path.open("r+b").close()
        except PermissionError:
            raise PermissionError(
                f"{path} is open in another program, such as Excel, or is read-only. Close it, or choose "
                "another name."
            ) from None


@contextmanager
def atomic_write(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    check_writable(path, overwrite)
    partial = _partial(path)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            partial.replace(path)
        else:
            _move_unless_taken(partial, path)
    except FileExistsError:
        raise _exists(path) from None
    finally:
        partial.unlink(missing_ok=True)


def _move_unless_taken(partial: Path, path: Path) -> None:
    """Another program may have made the file while this one was writing."""
    try:
        os.link(partial, path)
    except OSError:
        # Memory sticks have no hard links. Creating the file reserves its name, or fails as the link did.
        path.touch(exist_ok=False)
        partial.replace(path)


def _partial(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.partial")


def _exists(path: Path) -> FileExistsError:
    return FileExistsError(f"{path} exists. Choose another name, or pass `overwrite` to replace it.")
