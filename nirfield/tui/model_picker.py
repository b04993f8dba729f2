"""The list of models to choose from."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from nirfield.errors import USER_ERRORS
from nirfield.text import error_message
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.model_files import SUFFIX, files_near
from nirfield.wording.models import error_in_brief, subject
from nirfield_models.frozen.model import load_model
from nirfield_models.words import some_of


def model_choices(project: Path, titles: Mapping[Path, str] | None = None) -> list[Choice]:
    """Slow: it opens each model near the project. `titles` are of models that may not be built yet."""
    titles = titles or {}
    paths = dict.fromkeys([*titles, *files_near(project, SUFFIX)])
    return [_described(path) if path.exists() else Choice(str(path), titles[path]) for path in paths]


def model_picker(heading: str, choices: list[Choice], current: Path | None) -> Picker:
    note = "" if choices else f"No {SUFFIX} file is here. To build one, measure on F3 and train on F5."
    return Picker(heading, choices, current=str(current) if current else None, own="a path", note=note)


def _described(path: Path) -> Choice:
    try:
        model, saved = load_model(path), datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    except USER_ERRORS as error:
        return Choice(str(path), path.name, f"\n  {error_message(error)}", usable=False)
    marks = [path.name * bool(model.name), f"{saved:%Y-%m-%d}", "simulated" * model.simulated]
    errors = some_of((f"{subject(head)}: {error_in_brief(head)}" for head in model.heads), 8)
    lines = [" · ".join(filter(None, marks)), model.description, errors]
    return Choice(str(path), model.name or path.name, "\n  ".join(filter(None, lines)))
