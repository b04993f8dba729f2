"""Preprocessing as a lab's procedure states it, such as `snv,d1:15`. Light enough for `--help`."""

import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from nirfield_models.errors import ModelError

if TYPE_CHECKING:
    from nirfield_models.arrays import Floats
    from nirfield_models.frozen.steps import Chain


class NamedStep(NamedTuple):
    #: With a place for each number.
    words: str
    #: A transformer in this package.
    transformer: str
    #: The numbers that may follow the name, with their defaults.
    numbers: dict[str, int]
    #: The transformer's other parameters.
    fixed: dict[str, int]


_SAVITZKY_GOLAY = "savitzky_golay:SavitzkyGolay"
_WINDOW, _FILTER = {"window": 11, "order": 2}, "(Savitzky-Golay, {window} points, order {order})"
STEPS = {
    "snv": NamedStep("SNV", "scatter:SNV", {}, {}),
    "msc": NamedStep("MSC", "scatter:MSC", {}, {}),
    "detrend": NamedStep("detrending (order {order})", "detrend:Detrend", {"order": 2}, {}),
    "smooth": NamedStep(f"smoothing {_FILTER}", _SAVITZKY_GOLAY, _WINDOW, {}),
    "d1": NamedStep(f"1st derivative {_FILTER}", _SAVITZKY_GOLAY, _WINDOW, {"derivative": 1}),
    "d2": NamedStep(f"2nd derivative {_FILTER}", _SAVITZKY_GOLAY, _WINDOW, {"derivative": 2}),
    "norris": NamedStep(
        "Norris filter (order {order}, {smoothing} points, gap {gap})",
        "norris:NorrisFilter",
        {"order": 1, "smoothing": 5, "gap": 3},
        {},
    ),
    "autoscale": NamedStep("autoscaling", "autoscale:Autoscale", {}, {}),
}
#: Says that the spectra are to be used as they are, where empty text leaves it to the method.
NONE = "none"
USAGE = ", ".join(
    name + "".join(f"[:{number.upper()}]" for number in step.numbers) for name, step in STEPS.items()
)


def parse_steps(text: str) -> list[tuple[NamedStep, dict[str, int]]]:
    """Each step with its numbers. Commas, plus signs or spaces part the steps."""
    steps = []
    for word in re.findall(r"[^,+\s]+", "" if text.strip().lower() == NONE else text):
        name, *numbers = word.lower().split(":")
        step = STEPS.get(name)
        if not step or len(numbers) > len(step.numbers) or not all(map(str.isdecimal, numbers)):
            raise ModelError(
                f"'{word}' is no preprocessing step. Join any of {USAGE} by commas, as in snv,d1:15; "
                f"or say {NONE}."
            )
        steps.append((step, step.numbers | dict(zip(step.numbers, map(int, numbers), strict=False))))
    return steps


def describe_steps(text: str) -> str:
    return ", then ".join(step.words.format_map(numbers) for step, numbers in parse_steps(text)) or NONE


def fit_steps(text: str, X: "Floats", breaks: tuple[int, ...] = ()) -> "Chain":
    """`breaks` are the columns at which a new contiguous stretch of the axis begins."""
    from nirfield_models.frozen.steps import Chain

    fitted = []
    for step, numbers in parse_steps(text):
        if max(numbers.values(), default=0) > X.shape[1]:
            raise ModelError(
                f"The spectra have {X.shape[1]} usable points, too few for {step.words.format_map(numbers)}."
            )
        build: Callable[..., Any] = resolve_name(f"{__package__}.{step.transformer}")
        transformer = build(**numbers, **step.fixed)
        if "breaks" in transformer.get_params():
            transformer.set_params(breaks=breaks)
        X = transformer.fit_transform(X)
        fitted.append(transformer.step_)
    return Chain(tuple(fitted))
