"""The figures of the water paper, whose search has a calibration half and a prediction half."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from matplotlib.ticker import PercentFormatter

from nirfield.modelling.train import TrainedHead
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key
from nirfield.wording.models import Table, percent
from nirfield_models.frozen.spectra import describe_range
from nirfield_models.splits import group_means
from nirfield_models.voting.diagnostics import filter_map, mwcc_spectra, shortest_distances, window_map
from nirfield_models.voting.estimators import MovingWindowKNN
from nirfield_models.voting.fusion import Member
from nirfield_models.voting.scores import Score
from nirfield_models.voting.search import VotingSearch
from nirfield_models.voting.tables import stages, validation_table

Found = dict[int, MovingWindowKNN]

_MOST_VOTERS_DRAWN = 3
_MOST_CLASS_COLUMNS = 5
_MWCC_POINTS = 11
#: Closer to 1 than this, a correlation is rounding error.
_CLOSEST = 1e-9
_PAIR_COLOURS = drawing.BLUE, drawing.AMBER


def comparison(trained: TrainedHead, found: Found) -> Table:
    """The paper's tables 1 to 7 as one and, if there is a test set, its table 9."""
    search, names = found[0].search_, [drawing.short(mode.name) for mode in trained.prepared.inputs]
    *listed, (_, chosen) = stages(search)
    tested, classes = _on_test_set(trained, search), list(map(drawing.short, search.sets.labels.tolist()))
    by_class, rows = len(classes) <= _MOST_CLASS_COLUMNS, []
    for row, (stage, fusion) in enumerate(listed):
        score = fusion.score
        rates = [*score.class_accuracies] if by_class else [float(np.nanmin(score.class_accuracies))]
        rates += [score.accuracy, score.spread] + (
            [tested[row].accuracy, tested[row].spread] if tested else []
        )
        modes = " + ".join(names[number] for number in fusion.modes)
        rows.append(["", stage, modes, *("" if np.isnan(rate) else percent(rate) for rate in rates)])
    rows[max(row for row, (_, fusion) in enumerate(listed) if fusion == chosen)][0] = "*"
    header = ["", "Method", "Modes" * any(names), *(classes if by_class else ["Worst class"]), "Total", "SD"]
    title = "Accuracy on the prediction set, with the SD between classes (* is the model)"
    return Table(title, header + ["Test set", "SD"] * bool(tested), rows)


def _on_test_set(trained: TrainedHead, search: VotingSearch) -> list[Score]:
    """For each stage, with the calibration set alone for neighbours. Empty without a test set."""
    if not len(trained.test):
        return []
    chains, _ = trained.prepared.preprocessed(trained.head.provenance["recipe"]["preprocess"])
    readings = replace(trained.fit, inputs=trained.prepared.inputs).read(trained.test)
    known = np.isin(trained.test.truth, search.sets.labels)
    rows = np.all([known, *(mode.readable for mode in readings)], axis=0)
    if not rows.any():
        return []
    X = np.hstack([chain(mode.spectra[rows]) for chain, mode in zip(chains, readings, strict=True)])
    return [row.validation for row in validation_table(search, X, trained.test.truth[rows])]


def voters(trained: TrainedHead, found: Found) -> Table:
    search, rows = found[0].search_, []
    for member in search.chosen.members:
        model, norris = member.model, ", ".join(map(str, member.model.norris))
        rows.append(
            [search.name(model), _window(trained, member), norris, str(model.k), percent(model.accuracy)]
        )
    if len(rows) > 1:
        rows.append(["their vote", "", "", "", percent(search.chosen.score.accuracy)])
    header = ["Ranked on", "Window", "Norris D, S, G", "k", "Accuracy"]
    return Table("Sub-models (chosen by these accuracies, which are therefore optimistic)", header, rows)


def window_maps(trained: TrainedHead, found: Found) -> Chart:
    search, modes = found[0].search_, trained.prepared.inputs
    maps = [window_map(search, number) for number in range(len(modes))]
    lowest = min(float(np.nanmin(each.accuracies)) for each in maps)
    figure, axes = drawing.mode_panels(modes, height=3.0 if len(modes) == 1 else 2.3)
    for ax, mode, each in zip(axes, modes, maps, strict=True):
        x = mode.axis[each.rows]
        image = drawing.heat_map(ax, x, each.columns, each.accuracies.T, vmin=min(lowest, 0.9), vmax=1)
        ax.set(xlabel=drawing.with_unit("Start", mode.unit))
    for number, model in search.chosen.members:
        drawing.mark_choice(axes[number], modes[number].axis[model.start], model.width)
    axes[0].set_ylabel("Width (points)")
    drawing.colour_bar(figure, image, axes, "Accuracy", format=PercentFormatter(1, 0, " %"))
    caption = "The accuracy of each window on the prediction set, at its best k, before any filter."
    return drawing.chart(figure, "Accuracy by window", caption, [drawing.CHOSEN])


def filter_maps(trained: TrainedHead, found: Found) -> Chart | None:
    search = found[0].search_
    leader = search.chosen.members[0]
    if not search.modes[leader.mode].filters:
        return None
    orders = sorted({norris.order for norris in search.modes[leader.mode].filters[0].filters})
    maps = [filter_map(search, leader, order) for order in orders]
    lowest = min(float(each.accuracies.min()) for each in maps)
    figure, axes = drawing.panels(len(orders), sharey=True, width_ratios=[4 if d else 1 for d in orders])
    for ax, order, each in zip(axes, orders, maps, strict=True):
        image = drawing.heat_map(ax, each.columns, each.rows, each.accuracies, vmin=min(lowest, 0.9), vmax=1)
        ax.set(title=f"D = {order}", xlabel="Gap G", xlim=(0.5, None), ylim=(0, None))
        ax.xaxis.set_visible(order > 0)
        if order == leader.model.norris.order:
            drawing.mark_choice(ax, leader.model.norris.gap, leader.model.norris.smoothing)
    axes[0].set_ylabel("Smoothing points S")
    drawing.colour_bar(figure, image, axes, "Accuracy", format=PercentFormatter(1, 0, " %"))
    caption = f"The leading sub-model's window ({_window(trained, leader)}), after each filter of order D."
    return drawing.chart(figure, "Accuracy by Norris filter", caption, [drawing.CHOSEN])


def mwcc(trained: TrainedHead, found: Found) -> Chart | None:
    search, prepared = found[0].search_, trained.prepared
    modes = {n: mode for n, mode in enumerate(prepared.inputs) if len(mode.axis) > _MWCC_POINTS}
    if not modes:
        return None
    means = group_means(
        np.hstack([measurements.means for measurements in prepared.measurements]), prepared.classes
    )
    pair = min(combinations(range(len(means)), 2), key=lambda p: float(np.std(means[p[0]] - means[p[1]])))
    figure, axes = drawing.panels(2, len(modes), height=2.3 if len(modes) == 1 else 1.8)
    for (number, mode), left, right in zip(modes.items(), axes[::2], axes[1::2], strict=True):
        spectra = mwcc_spectra(search, number, *pair, _MWCC_POINTS)
        left.plot(
            *drawing.with_gaps(mode.axis, np.maximum(1 - spectra.between, _CLOSEST)), c=drawing.GREY, lw=0.7
        )
        for colour, within, difference in zip(
            _PAIR_COLOURS, spectra.within, spectra.differences, strict=True
        ):
            left.plot(*drawing.with_gaps(mode.axis, np.maximum(1 - within, _CLOSEST)), c=colour, lw=0.7)
            right.plot(*drawing.with_gaps(mode.axis, difference), c=colour, lw=0.7)
        # Where a spectrum is flat its correlation plunges, and on a linear scale would hide all the rest.
        left.set(
            yscale="log", title=drawing.short(mode.name), xlabel=drawing.axis_name(mode.unit), ylabel="MWCC"
        )
        left.yaxis.set_major_formatter(lambda shortfall, _: f"{1 - shortfall:.10g}")
        left.invert_yaxis()
        left.minorticks_off()
        usual = np.median(np.abs(np.nan_to_num(spectra.differences)))
        right.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(max(usual, _CLOSEST))))
        right.locator_params(axis="y", numticks=5)
        right.yaxis.set_major_formatter("{x:g}")
        right.axhline(0, c=drawing.GREY, lw=0.4)
        right.set(xlabel=drawing.axis_name(mode.unit), ylabel="Within minus between")
    caption = (
        f"Moving-window correlation over {_MWCC_POINTS} points, for the two classes whose mean spectra are "
        "most alike. Where the difference (right) rises above zero, they differ in shape. Both scales are "
        "logarithmic."
    )
    legend = [
        Key(f"within {prepared.class_names[own]}", colour, "━")
        for own, colour in zip(pair, _PAIR_COLOURS, strict=True)
    ]
    return drawing.chart(figure, "MWCC spectra", caption, [*legend, Key("between them", drawing.GREY, "━")])


def k_shortest_distances(trained: TrainedHead, found: Found) -> Chart:
    search = found[0].search_
    members = search.chosen.members[:_MOST_VOTERS_DRAWN]
    figure, axes = drawing.panels(1, len(members), height=2.2 if len(members) == 1 else 1.5, sharex=True)
    for ax, member in zip(axes, members, strict=True):
        nearest = shortest_distances(search, member)
        order = np.argsort(nearest.truth, kind="stable")
        distances, same = nearest.distances[order], nearest.same_class[order]
        x = np.indices(distances.shape)[0] + 1
        ax.plot(x[same], distances[same], "o", c=drawing.BLUE, ms=3, alpha=0.7)
        ax.plot(x[~same], distances[~same], "s", c=drawing.RED, ms=3)
        for edge in np.cumsum(search.sets.counts)[:-1]:
            ax.axvline(edge + 0.5, c=drawing.GREY, lw=0.4)
        ax.set(title=f"{_window(trained, member)}, k = {member.model.k}", ylabel="Distance")
        ax.yaxis.set_major_formatter("{x:.3g}")
    axes[-1].set_xlabel("Prediction spectra, by true class")
    caption = "From each spectrum of the prediction set to its k nearest in the calibration set."
    if len(members) < len(search.chosen.members):
        caption += f" These are the best {len(members)} of {len(search.chosen.members)} sub-models."
    legend = [Key("neighbour of the same class", drawing.BLUE), Key("of another class", drawing.RED, "■")]
    return drawing.chart(figure, "The k shortest distances", caption, legend)


def _window(trained: TrainedHead, member: Member) -> str:
    mode, model = trained.prepared.inputs[member.mode], member.model
    window = describe_range(mode.axis[model.start : model.start + model.width], mode.unit)
    return f"{drawing.short(mode.name)}: {window}" if mode.name else window
