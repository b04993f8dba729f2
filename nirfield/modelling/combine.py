"""Joining saved models, without training."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike

from nirfield.errors import NirfieldError
from nirfield.modelling.predict import ModelSource, as_model
from nirfield_models.frozen.combining import combined
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.limits import Limits
from nirfield_models.frozen.model import Model


def combine(
    models: ModelSource | Iterable[ModelSource | tuple[ModelSource, Sequence[str]]],
    *,
    limits: Mapping[str | tuple[str, str], tuple[float | None, float | None]] | None = None,
    name: str | None = None,
    description: str | None = None,
) -> Model:
    """One model with the heads of all. A model that comes with classes answers only for samples of those.

    `limits` are by target, or by target and class. A single model keeps its name unless one is given.
    """
    models = [models] if isinstance(models, Model | str | PathLike) else models
    pairs = [each if isinstance(each, tuple) else (each, ()) for each in models]
    loaded = [(as_model(model), (own,) if isinstance(own, str) else tuple(own)) for model, own in pairs]
    heads = [_only_for(head, classes) for model, classes in loaded for head in model.heads]
    by_target: dict[str, list[Limits]] = {}
    for key, (lower, upper) in (limits or {}).items():
        target, label = (key, "") if isinstance(key, str) else key
        by_target.setdefault(target, []).append(Limits(lower, upper, label))
    kept = loaded[0][0] if len(loaded) == 1 else Model(())
    return combined(
        heads,
        by_target,
        kept.name if name is None else name,
        kept.description if description is None else description,
    )


def _only_for(head: Head, classes: tuple[str, ...]) -> Head:
    if classes and head.depends_on:
        raise NirfieldError(
            f"'{head.target}' already depends on a class. Combine the models that it came from."
        )
    return replace(head, applies_to=classes) if classes else head


def as_one(models: Sequence[ModelSource]) -> Model:
    """A single model as it is, with its own checksum; several, combined."""
    return as_model(models[0]) if len(models) == 1 else combine(models)
