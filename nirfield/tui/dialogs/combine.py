"""Combining saved models, in two steps: which models and for which classes, and then the limits."""

from collections.abc import Sequence
from pathlib import Path

from nirfield.errors import NirfieldError
from nirfield.modelling.combine import combine
from nirfield.modelling.recipe import parse_limits
from nirfield.tui.dialogs.grid import YES, Grid
from nirfield.tui.model_files import ModelFile
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.model import Model
from nirfield_models.words import some_of


def models_dialog(files: Sequence[ModelFile], current: Path | None) -> Grid[Model]:
    def read(rows: list[list[str]]) -> Model:
        chosen = [
            (file.model, _parts(classes, ","))
            for file, (use, classes) in zip(files, rows, strict=True)
            if use == YES or classes
        ]
        if not chosen:
            raise NirfieldError("Set at least one model to yes.")
        return combine(chosen)

    note = (
        "One check then gives the answers of all. A model with classes, as in alderlea,cloverby, answers "
        "only for samples that another model names so. To change a model's limits, choose it alone."
    )
    rows = [
        (f"{file.path.stem}: {some_of(file.model.targets)}", (file.path == current, "")) for file in files
    ]
    return Grid("Combine: the models", note, ("Use", "Only for classes"), rows, read)


def limits_dialog(model: Model) -> Grid[Model]:
    judges = {head.target: head.judge for head in model.heads if isinstance(head.judge, Quantifier)}

    def read(rows: list[list[str]]) -> Model:
        name, description, *texts = (text for (text,) in rows)
        limits: dict[str | tuple[str, str], tuple[float | None, float | None]] = {}
        for target, text in zip(judges, texts, strict=True):
            # The field is the whole specification, so what it leaves out is no longer a limit.
            limits[target, ""] = None, None
            for label, _, pair in (part.rpartition("=") for part in _parts(text, ";")):
                limits[target, label.strip()] = parse_limits(pair)
        return combine([model], limits=limits, name=name, description=description)

    note = "Write limits as 3.2:3.8, or 3.2: or :3.8."
    if model.classes:
        note += f" A class can have its own, as in\n3.2:; {model.classes[0]}=1.5:1.8\n"
        note += f"The classes are {some_of(model.classes, 12)}."
    rows = [("Name", [model.name]), ("Description", [model.description])]
    rows += [(f"Limits of {target}", [_written(judge)]) for target, judge in judges.items()]
    return Grid("Combine: name and limits", note, (), rows, read)


def _written(judge: Quantifier) -> str:
    """Its limits, as they are typed."""
    return "; ".join(
        f"{limits.label}=" * bool(limits.label)
        + ":".join("" if end is None else f"{end:.15g}" for end in (limits.lower, limits.upper))
        for limits in judge.limits
        if limits.label or limits.in_words("")
    )


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]
