"""Models on the disk: finding them, and naming new ones."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from nirfield_models.frozen.model import Model, load_model

SUFFIX = ".nirmodel"


@dataclass(frozen=True, eq=False)
class ModelFile:
    path: Path
    model: Model

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, load_model(path))


def entries_near(project: Path) -> list[Path]:
    """The files and folders beside the project and in the current folder, each once."""
    folders = {folder.resolve(): folder for folder in (project.parent, Path())}
    own = {project.name + ending for ending in ("", "-wal", "-shm")}
    paths = (path for folder in folders.values() for path in sorted(folder.glob("[!.]*")))
    return [path for path in paths if path.name not in own]


def files_near(project: Path, *suffixes: str) -> list[Path]:
    return [path for path in entries_near(project) if path.suffix.lower() in suffixes]


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """`name` may be any text: a column's heading, say."""
    stem = re.sub(r"[\W_]+", "-", name)[:60].strip("-") or "model"
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
