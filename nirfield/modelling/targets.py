"""From the choices of a training to one recipe for each target."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.exclusions import exclusions_in, without
from nirfield.modelling.recipe import Recipe
from nirfield_drivers.table import SpectraTable
from nirfield_models.kinds import Kind
from nirfield_models.methods import ONE_CLASS, Settings, method_names
from nirfield_models.words import some_of

#: These belong to one target, so among several they must name it.
_OF_ONE_TARGET = ("unit", "limits", "kind", "genuine")


def recipes(
    tables: Sequence[SpectraTable], targets: Sequence[str], choices: Mapping[str, Any]
) -> list[Recipe]:
    """A choice is one value, or a mapping from targets to values in which "" stands for the others.

    A method, `factors` and `as_published` go to the targets that they suit. A target's own exclusions
    add to the others.
    """
    names = [columns.find_column(tables, target) for target in targets]
    if not names or len(set(names)) < len(names):
        raise NirfieldError(f"Name each target once. These are: {some_of(names, 20) or 'none'}.")
    own = _by_target(names, choices)
    shared = own.pop("")
    everywhere = Recipe(target="", exclude=shared.pop("exclude", ())).exclude
    for mine in own.values():
        given = Recipe(target="", exclude=mine.get("exclude", ())).exclude
        mine["exclude"] = exclusions_in(tables, [*everywhere, *given])
    if unused := [choice for choice in shared if all(choice in mine for mine in own.values())]:
        raise NirfieldError(f"Every target has its own {unused[0]}, so the one without a target is unused.")
    if len(names) == 1:
        return [_with_kind(tables, Recipe(target=names[0], **shared | own[names[0]]))]
    kinds = {name: _with_kind(tables, Recipe(target=name, **_about_kind(own[name]))).kind for name in names}
    for choice in sorted(shared, key=lambda choice: choice != "method"):
        suited = [name for name in names if _suits(choice, shared[choice], kinds[name], own[name])]
        if not suited or (choice in _OF_ONE_TARGET and len(suited) > 1):
            raise NirfieldError(
                f"The {choice} suits {some_of(suited) or 'none of the targets'}. Say which target it is for, "
                f"as in {(suited or names)[0]}=VALUE."
            )
        for name in suited:
            own[name].setdefault(choice, shared[choice])
    return [_with_kind(tables, Recipe(target=name, **own[name])) for name in names]


def _by_target(names: Sequence[str], choices: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The choices that name no target go under empty text."""
    own: dict[str, dict[str, Any]] = {name: {} for name in ("", *names)}
    spellings = {name.casefold(): name for name in own}
    for choice, values in choices.items():
        for target, value in values.items() if isinstance(values, Mapping) else [("", values)]:
            if target.casefold() not in spellings:
                raise NirfieldError(
                    f"The {choice} names '{target}', which is no target. They are: {some_of(names, 20)}."
                )
            if choice in own[spellings[target.casefold()]]:
                raise NirfieldError(f"The {choice} names '{target}' twice.")
            if value != getattr(Recipe, choice, ...) or target:
                own[spellings[target.casefold()]][choice] = value
    return own


def _about_kind(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if name in ("method", "exclude", *_OF_ONE_TARGET)}


def _suits(choice: str, value: Any, kind: Kind | None, own: Mapping[str, Any]) -> bool:
    if choice == "method":
        return value in method_names(kind) or value not in method_names()
    if choice == "genuine":
        return kind == "class" and choice not in own
    if choice in ("factors", "as_published"):
        return Settings(method=own.get("method", Settings.method), kind=kind).takes(choice)
    return choice not in own and (choice not in ("unit", "limits") or kind == "quantity")


def _with_kind(tables: Sequence[SpectraTable], recipe: Recipe) -> Recipe:
    cells = list(columns.measured(columns.by_sample(without(tables, recipe.exclude), recipe.target)).values())
    evident = columns.kind_of(recipe.target, cells, recipe.has_unit)
    if (recipe.kind, recipe.required_kind, evident) == (None, "class", "quantity") and not _are_codes(cells):
        raise NirfieldError(
            f"{recipe.method} names classes, but '{recipe.target}' holds amounts "
            f"({some_of(dict.fromkeys(cells))}). Choose a method for a quantity, or set the kind to class."
        )
    kind, labels = (
        recipe.required_kind or evident,
        columns.targets(recipe.target, dict(zip(cells, cells, strict=True)), "class", ()),
    )
    if recipe.genuine or (kind == "class" and recipe.method in ("auto", ONE_CLASS)):
        return replace(recipe, kind=kind, genuine=_genuine(recipe, sorted(set(map(str, labels.values())))))
    return replace(recipe, kind=kind)


def _are_codes(cells: Sequence[str]) -> bool:
    """Whole numbers such as 304 and 430: few of them, or each for several samples."""
    counts = Counter(cells)
    few = len(counts) < columns.MANY_NUMBERS
    return all(map(str.isdigit, counts)) and (few or min(counts.values()) > 2)


def _genuine(recipe: Recipe, labels: Sequence[str]) -> str:
    """The label of a one-class model as the data spells it. Empty for a library."""
    if recipe.genuine:
        return next((x for x in labels if x.casefold() == recipe.genuine.strip().casefold()), recipe.genuine)
    if len(labels) > 1 and recipe.method == ONE_CLASS:
        raise NirfieldError(
            f"Say which label of '{recipe.target}' is the genuine one: {some_of(labels, 20)}."
        )
    return labels[0] if len(labels) == 1 else ""
