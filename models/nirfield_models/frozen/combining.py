"""Joining heads into one model, and setting their limits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from nirfield_models.errors import ModelError
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.frozen.judges.quantity import Quantifier
from nirfield_models.frozen.limits import Limits
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.spectra import Spectra, describe_range
from nirfield_models.words import some_of

_SOURCES = ("a real instrument", "a simulator")


def combined(
    heads: Sequence[Head],
    limits: Mapping[str, Sequence[Limits]] | None = None,
    name: str = "",
    description: str = "",
) -> Model:
    """`limits` are by target, and replace those that its heads have for the same class."""
    if not heads:
        raise ModelError("There is no model to combine.")
    for pair in combinations(heads, 2):
        _check_one_instrument(*pair)
    _check_modes(heads)
    # Heads that name classes for every sample come first, since the others may depend on them.
    heads = sorted(heads, key=lambda head: not head.classes or bool(head.applies_to))
    identifiers = Model(tuple(head for head in heads if head.classes and not head.applies_to))
    by_target: dict[str, list[Head]] = {}
    for head in heads:
        classes = tuple(_known(identifiers, label, head.target) for label in head.applies_to)
        by_target.setdefault(head.target.casefold(), []).append(replace(head, applies_to=classes))
    wanted: dict[str, list[Limits]] = {}
    for target, own in (limits or {}).items():
        if target.casefold() not in by_target:
            targets = some_of(dict.fromkeys(head.target for head in heads), 20)
            raise ModelError(
                f"There are limits for '{target}', which is not a target. The model has: {targets}."
            )
        wanted.setdefault(target.casefold(), []).extend(own)
    joined = (_of_one_target(own, wanted.get(target, []), identifiers) for target, own in by_target.items())
    return Model(tuple(head for own in joined for head in own), name, description)


def _of_one_target(heads: Sequence[Head], new: Sequence[Limits], identifiers: Model) -> list[Head]:
    """Every head gets the limits of every class, since a sample is held to those of the class it claims."""
    target = heads[0].target
    for first, second in combinations(heads, 2):
        shared = set(first.applies_to or second.applies_to) & set(second.applies_to or first.applies_to)
        if shared or not (first.applies_to or second.applies_to):
            raise ModelError(
                f"Two heads answer '{target}' for {some_of(sorted(shared)) or 'every sample'}. Leave one "
                "out, or say to which classes each applies."
            )
        if (first.judge.kind, first.unit) != (second.judge.kind, second.unit):
            raise ModelError(f"The heads for '{target}' differ in kind or unit. Train them alike.")
    answered = [label for head in heads for label in head.applies_to]
    limits = _limits(heads, new, identifiers)
    if unanswered := [label for label in limits if answered and label and label not in answered]:
        raise ModelError(f"'{target}' has limits for {some_of(unanswered)}, to which no head of it applies.")
    needed = {*answered, *filter(None, limits)}
    parent = next((head.target for head in identifiers.heads if needed <= set(head.classes)), None)
    if needed and parent is None:
        raise ModelError(f"'{target}' depends on {some_of(sorted(needed))}, which no one head tells apart.")
    return [
        replace(
            head,
            target=target,
            depends_on=parent if needed and parent else "",
            judge=replace(head.judge, limits=tuple(limits.values()))
            if isinstance(head.judge, Quantifier)
            else head.judge,
        )
        for head in heads
    ]


def _limits(heads: Sequence[Head], new: Sequence[Limits], identifiers: Model) -> dict[str, Limits]:
    """By class. New limits for every class replace all old ones."""
    target, old = heads[0].target, []
    for head in heads:
        if not isinstance(head.judge, Quantifier):
            if new:
                raise ModelError(f"Limits are for a quantity, but '{target}' holds classes.")
            continue
        # Limits that came with one product's calibration are that product's.
        own = head.applies_to if head.applies_to and not head.depends_on else ()
        old += [
            replace(limits, label=label)
            for limits in head.judge.limits
            for label in (own if own and not limits.label else [limits.label])
        ]
    if len({limits.label.strip().casefold() for limits in new}) < len(new):
        raise ModelError(f"'{target}' has two pairs of limits for the same samples. Give one.")
    every = [*(old if all(limits.label for limits in new) else []), *new]
    labels = [limits.label and _known(identifiers, limits.label, target) for limits in every]
    return {label: replace(limits, label=label) for label, limits in zip(labels, every, strict=True)}


def _known(identifiers: Model, label: str, target: str) -> str:
    if not identifiers.classes:
        raise ModelError(f"'{target}' depends on the class '{label}', but no head names classes. Add one.")
    return identifiers.known_class(label)


def _check_modes(heads: Sequence[Head]) -> None:
    names = list(dict.fromkeys(mode.name for head in heads for mode in head.inputs))
    if "" in names and len(names) > 2:
        unnamed = next(head.target for head in heads if not head.inputs[0].name)
        raise ModelError(
            f"'{unnamed}' names no mode, and the other heads need {some_of(filter(None, names))}. "
            "Train it with its mode named, as in MODE=FILE."
        )


def _check_one_instrument(first: Head, second: Head) -> None:
    ones, others = ({name for mode in head.inputs for name in mode.instruments} for head in (first, second))
    differences = [(some_of(sorted(ones)), some_of(sorted(others)))] * bool(
        ones and others and not ones & others
    )
    if first.simulated != second.simulated:
        differences.append((_SOURCES[first.simulated], _SOURCES[second.simulated]))
    for one, other in product(first.inputs, second.inputs):
        if one.name == other.name or not (one.name and other.name):
            setups = ((one.configuration, other.configuration), (one.reference_kind, other.reference_kind))
            differences += [(f"'{a}'", f"'{b}'") for a, b in setups if a and b and a != b]
            if not ones & others and not _on_one_axis(one, other):
                differences.append((_describe(one), _describe(other)))
    if differences:
        raise ModelError(
            f"'{first.target}' needs {differences[0][0]}, but '{second.target}' needs {differences[0][1]}, "
            "so one scan cannot serve both. Transfer one to the other's instrument, or use them apart."
        )


def _on_one_axis(one: ModeInput, other: ModeInput) -> bool:
    """Whether the two could be cut from one instrument's axis: where they overlap, most points coincide."""
    mine, theirs = (mode.axis if mode.grid is None else mode.grid for mode in (one, other))
    try:
        theirs = (
            Spectra(axis=theirs, values=theirs[None], samples=[""], unit=other.unit)
            .converted(one.unit, None)
            .axis
        )
    except ModelError:
        return False
    step, other_step = np.median(np.diff(mine)), np.median(np.diff(theirs))
    overlap = theirs[(theirs >= mine[0]) & (theirs <= mine[-1])]
    position = np.interp(overlap, mine, np.arange(len(mine)))
    coincide = np.abs(position - position.round()) < 0.05
    return bool(coincide.mean() > 0.5 if len(overlap) > 2 else 0.5 < step / other_step < 2)


def _describe(mode: ModeInput) -> str:
    return f"{len(mode.axis)} points over {describe_range(mode.axis, mode.unit)}"
