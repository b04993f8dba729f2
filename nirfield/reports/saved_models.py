"""The report on saved models, side by side and, if there is data, on the same samples."""

from collections.abc import Mapping, Sequence

from nirfield.inspecting.comparison import Comparison
from nirfield.inspecting.models import comparison_table, side_by_side
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Section, render
from nirfield.reports.performance import plot_samples
from nirfield.text import counted
from nirfield.wording.models import cautions, class_table
from nirfield_models.frozen.model import Model
from nirfield_models.words import some_of


def models_report(models: Mapping[str, Model], comparisons: Sequence[Comparison] = ()) -> str:
    """`models` are keyed by what to call them, and `comparisons` are what `compare` made of them."""
    heads = [(name, head) for name, model in models.items() for head in model.heads]
    with drawing.house_style():
        sections = list(map(_section, comparisons))
    text = "Each model's figures are from its own validation, so they compare only if the data was the same."
    sections.append(Section("As built and tested", text * (len(models) > 1), tables=side_by_side(models)))
    notes = (f"{name}, {head.target}: {note}" for name, head in heads for note in head.provenance["notes"])
    return render(
        "inspection.html",
        kind="Saved models",
        subject=some_of(models, 3),
        byline=counted(len(models), "model"),
        simulated=any(model.simulated for model in models.values()),
        cautions=list(dict.fromkeys(f"{name}: {line}" for name, head in heads for line in cautions(head))),
        notes=list(notes),
        sections=sections,
    )


def _section(comparison: Comparison) -> Section:
    entrants, tables = comparison.entrants, [comparison_table(comparison)]
    if not entrants[0].head.classes:
        charts = [_predicted_against_reference(comparison)]
        return Section(comparison.target, " ".join(comparison.notes), charts=charts, tables=tables)
    tables += (class_table(e.validation.figures, e.head.classes)._replace(title=e.model) for e in entrants)
    return Section(comparison.target, " ".join(comparison.notes), tables=tables)


def _predicted_against_reference(comparison: Comparison) -> Chart:
    entrants = comparison.entrants
    columns = min(max(len(entrants), 2), 3)
    figure, axes = drawing.panels(
        columns, -(-len(entrants) // columns), 7.4 / columns - 0.3, sharex=True, sharey=True
    )
    for ax, entrant in zip(axes, entrants, strict=False):
        validation, unit = entrant.validation, entrant.head.unit
        legend = plot_samples(ax, validation.truth, validation.answers, validation.trusted)
        ax.axline((validation.truth[0], validation.truth[0]), slope=1, c=drawing.GREY, lw=0.8, zorder=1)
        ax.set(title=drawing.short(entrant.model), xlabel=drawing.with_unit("Reference", unit))
    for spare in axes[len(entrants) :]:
        spare.remove()
    axes[0].set_ylabel(drawing.with_unit("Predicted", unit))
    return drawing.chart(figure, "Predicted against reference", "The line is perfect agreement.", legend)
