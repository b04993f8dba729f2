"""The samples that a model was trained on: their split, and the outliers among them."""

from collections import Counter

import numpy as np

from nirfield.modelling.train import TrainedHead
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key, Section, first_rows
from nirfield.text import counted
from nirfield.wording.models import Table, in_brief
from nirfield_models.arrays import Array
from nirfield_models.words import some_of

_MOST_OUTLIERS = 20


def data_section(trained: TrainedHead) -> Section:
    head, prepared = trained.head, trained.prepared
    recipe = head.provenance["recipe"]
    sets = {"training": _samples(trained)[1]}
    if trained.validation.design != trained.cross_validation.design:
        sets["test"] = trained.validation.truth
    instruments = sorted({name for mode in prepared.inputs for name in mode.instruments})
    settings = f"effort {recipe['effort']}, seed {recipe['seed']}" + ", as published" * recipe["as_published"]
    facts = [
        ("Data", some_of(head.provenance["data"])),
        ("Instruments", some_of(instruments) or "unstated"),
        ("Samples", ", ".join(f"{len(truth)} for {name}" for name, truth in sets.items())),
        (
            "Split",
            "The test set took no part in the model. In the training set: "
            * (len(sets) > 1)
            + f"{trained.cross_validation.design}, with every choice repeated without the held-out samples. "
            "The saved model was then fitted to all training samples.",
        ),
        ("Settings", settings),
    ]
    if not head.classes:
        return Section("Data and split", facts=facts, charts=[_histogram(trained, sets)])
    counts = {name: Counter(truth.tolist()) for name, truth in sets.items()}
    for name, count in counts.items():
        facts.append((f"Classes in {name}", some_of((f"{c} ({n})" for c, n in sorted(count.items())), 40)))
    return Section("Data and split", facts=facts)


def exclusions_section(trained: TrainedHead) -> Section | None:
    head = trained.head
    if not (excluded := head.provenance.get("excluded")):
        return None
    sets = [head.validation, *filter(None, [head.validation.get("cross_validation")])]
    errors = [
        [each["design"], in_brief(each, head.unit), in_brief(each["with_excluded"], head.unit)]
        for each in sets
        if "with_excluded" in each
    ]
    rows = [
        [one["sample"], _cell(one["reference"]), _cell(one["answer"]), one["reason"] or "none given"]
        for one in excluded
    ]
    return Section(
        "Exclusions",
        f"{counted(len(rows), 'sample')} took no part in the model, nor in any other figure here. "
        "If such samples can occur in use, quote the error with them counted.",
        tables=[
            Table("The error", ["Validation", "Without them", "With them counted"], errors),
            Table("Excluded samples", ["Sample", "Reference", "The model's answer", "Reason"], rows),
        ],
    )


def _cell(answer: str | float | None) -> str:
    return f"{answer:.5g}" if isinstance(answer, float) else answer or "none"


def outliers_section(trained: TrainedHead) -> Section | None:
    """A class's are among the samples that were named wrongly."""
    held_out = trained.cross_validation
    if trained.head.classes or not (outliers := held_out.outliers):
        return None
    rows = [
        [held_out.results[row].sample, f"{held_out.truth[row]:.5g}", f"{held_out.answers[row]:.5g}"]
        for row in outliers
    ]
    table = Table("Possible outliers, worst first", ["Sample", "Reference", "Predicted when held out"], rows)
    return Section(
        "Outliers",
        f"{len(rows)} of {len(held_out.results)} training samples err by over 3.5 times their uncertainty "
        "when held out. They are all in the model. Check their scans and lab values before you exclude any.",
        tables=[first_rows(table, _MOST_OUTLIERS)],
    )


def _samples(trained: TrainedHead) -> tuple[Array, Array]:
    """The ids in sorted order, and each one's class or value."""
    samples, first = np.unique(trained.prepared.samples, return_index=True)
    return samples, trained.prepared.truth[first]


def _histogram(trained: TrainedHead, sets: dict[str, Array]) -> Chart:
    figure, (ax,) = drawing.panels(height=1.5)
    colours = [drawing.colour(number) for number in range(len(sets))]
    bins = min(4 + len(sets["training"]) // 5, 40)
    ax.hist(list(sets.values()), bins, stacked=True, color=colours, rwidth=0.9)
    name = drawing.with_unit(drawing.short(trained.head.target), trained.head.unit)
    ax.set(xlabel=name, ylabel="Samples")
    ax.locator_params("y", integer=True)
    caption = f"The calibration runs from {sets['training'].min():.4g} to {sets['training'].max():.4g}."
    legend = [Key(name, colour, "■") for name, colour in zip(sets, colours, strict=True)]
    return drawing.chart(figure, "Reference values", caption, legend if len(sets) > 1 else ())
