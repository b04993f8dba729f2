"""Models on the disk: finding them, and naming new ones."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

from nirfield.errors import USER_ERRORS
from nirfield_models.frozen.model import Model, load_model

SUFFIX = ".nirmodel"


@dataclass(frozen=True, eq=False)
class ModelFile:
    path: Path
    model: Model
    #: The files that were combined with it for this run.
    others: tuple[Path, ...] = ()

    @classmethod
    def open(cls, path: Path, *others: Path) -> Self:
        if not others:
            return cls(path, load_model(path))
        from nirfield.modelling.combine import as_one

        return cls(path, as_one([path, *others]), others)

    @property
    def file_names(self) -> str:
        return " + ".join(path.name for path in (self.path, *self.others))

    @property
    def title(self) -> str:
        return self.model.name or " + ".join(path.stem for path in (self.path, *self.others))


def entries_near(project: Path) -> list[Path]:
    """The files and folders beside the project and in the current folder, each once."""
    folders = {folder.resolve(): folder for folder in (project.parent, Path())}
    own = {project.name + ending for ending in ("", "-wal", "-shm")}
    paths = (path for folder in folders.values() for path in sorted(folder.glob("[!.]*")))
    return [path for path in paths if path.name not in own]


def files_near(project: Path, *suffixes: str) -> list[Path]:
    return [path for path in entries_near(project) if path.suffix.lower() in suffixes]


def models_near(project: Path) -> list[ModelFile]:
    """Those that can be read."""
    models = []
    for path in files_near(project, SUFFIX):
        with suppress(*USER_ERRORS):
            models.append(ModelFile.open(path))
    return models


def unused_path(folder: Path, name: str, suffix: str) -> Path:
    """`name` may be any text: a column's heading, say."""
    stem = re.sub(r"[\W_]+", "-", name)[:60].strip("-") or "model"
    paths = (folder / f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
