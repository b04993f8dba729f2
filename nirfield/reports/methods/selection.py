"""The figures of PLS and of the papers on wavelength selection."""

from collections.abc import Iterable

import numpy as np

from nirfield.modelling.train import TrainedHead
from nirfield.reports import drawing
from nirfield.reports.page import Chart, Key
from nirfield.reports.spectra import shade_runs
from nirfield.wording.models import Table
from nirfield_models.arrays import Floats
from nirfield_models.frozen.inputs import ModeInput
from nirfield_models.regression.pls import PLS
from nirfield_models.selection.mc_uve import MCUVE
from nirfield_models.selection.mw_pls import MWPLS
from nirfield_models.selection.opwc import OPWC
from nirfield_models.selection.spa import SPA
from nirfield_models.selection.widen import Widen


def factors_curve(trained: TrainedHead, found: dict[int, PLS]) -> Chart:
    curves = {mode: (pls.rmsecv_by_factors_, pls.factors_) for mode, pls in found.items()}
    return _rmsecv_curves(trained, curves, "Factors", "PLS factors")


def mc_uve_curve(trained: TrainedHead, found: dict[int, MCUVE]) -> Chart:
    curves = {mode: (uve.rmsecv_by_count_, len(uve.step_.columns)) for mode, uve in found.items()}
    return _rmsecv_curves(trained, curves, "Wavelengths, most stable first", "Wavelengths kept by MC-UVE")


def spa_curve(trained: TrainedHead, found: dict[int, SPA]) -> Chart:
    curves = {mode: (spa.rmsecv_by_count_, len(spa.chain_)) for mode, spa in found.items()}
    return _rmsecv_curves(trained, curves, "Wavelengths in the best chain", "Wavelengths kept by SPA")


def stability(trained: TrainedHead, found: dict[int, MCUVE]) -> Chart:
    modes = _modes(trained, found)
    figure, axes = drawing.mode_panels(modes)
    for ax, mode, uve in zip(axes, modes, found.values(), strict=True):
        kept = uve.step_.columns
        ax.plot(*drawing.with_gaps(mode.axis, uve.stability_), c=drawing.GREY, lw=0.7)
        ax.plot(mode.axis[kept], uve.stability_[kept], "o", c=drawing.BLUE, ms=2.5)
        for side in (-1, 1):
            ax.axhline(side * uve.threshold_, c=drawing.INK, lw=0.7, ls="--")
        ax.set(xlabel=drawing.axis_name(mode.unit))
    axes[0].set_ylabel("Stability")
    caption = (
        "Each PLS coefficient's mean over its standard deviation in the Monte Carlo fits. "
        "Wavelengths between the dashed lines were dropped."
    )
    return drawing.chart(figure, "MC-UVE stability", caption, [Key("kept", drawing.BLUE)])


def widenings(trained: TrainedHead, found: dict[int, Widen]) -> Table:
    rows = [
        ["*" * (side == widen.window_), f"{mode.name}: {side}".removeprefix(": "), f"{error:.3g}"]
        for mode, widen in zip(_modes(trained, found), found.values(), strict=True)
        for side, error in widen.rmsecv_by_window_.items()
    ]
    return Table("Widening each point by a neighbour (* is in the model)", ["", "Side", "RMSECV"], rows)


def partners(trained: TrainedHead, found: dict[int, OPWC]) -> Chart:
    modes = _modes(trained, found)
    figure, axes = drawing.mode_panels(modes)
    for ax, mode, opwc in zip(axes, modes, found.values(), strict=True):
        ax.plot(*drawing.with_gaps(mode.axis, opwc.partner_secv_), c=drawing.BLUE)
        ax.set(xlabel=drawing.axis_name(mode.unit))
        shade_runs(ax, mode, trained.head.provenance["wavelengths"][mode.name])
    axes[0].set_ylabel(drawing.with_unit("SECV", trained.head.unit))
    rounds = "; ".join(" → ".join(map(str, opwc.sizes_)) for opwc in found.values())
    caption = (
        "The leave-one-out error of each wavelength with its best partner. "
        f"Replacing the set by its partners shrank it: {rounds}."
    )
    return drawing.chart(figure, "OPWC partners", caption, [Key("mutual pairs, kept", drawing.SHADE, "█")])


def window_map(trained: TrainedHead, found: dict[int, MWPLS]) -> Chart:
    modes = _modes(trained, found)
    figure, axes = drawing.mode_panels(modes, height=3.0 if len(modes) == 1 else 2.2)
    for ax, mode, pls in zip(axes, modes, found.values(), strict=True):
        search = pls.search_
        # The worst windows would use up the colours, and it is the good ones that are compared.
        worst = np.nanquantile(search.secv, 0.9)
        image = drawing.heat_map(
            ax, mode.axis[search.starts], search.widths, search.secv.T, cmap="viridis_r", vmax=worst
        )
        drawing.mark_choice(ax, mode.axis[search.best.start], search.best.width)
        drawing.colour_bar(figure, image, [ax], "SECV", extend="max")
        ax.set(xlabel=drawing.with_unit("Start", mode.unit))
    axes[0].set_ylabel("Width (points)")
    searched = sum(pls.search_.windows for pls in found.values())
    caption = f"The error of a grid of the {searched:,} windows searched, each at its best count of factors."
    return drawing.chart(figure, "MW-PLS windows", caption, [drawing.CHOSEN])


def _modes(trained: TrainedHead, numbers: Iterable[int]) -> list[ModeInput]:
    return [trained.prepared.inputs[number] for number in numbers]


def _rmsecv_curves(
    trained: TrainedHead, curves: dict[int, tuple[Floats, int]], counted: str, title: str
) -> Chart:
    """`curves` has, by mode, the error at each count from 1, and the count chosen."""
    figure, axes = drawing.mode_panels(_modes(trained, curves), height=1.9)
    for ax, (errors, chosen) in zip(axes, curves.values(), strict=True):
        ax.plot(np.arange(1, len(errors) + 1), errors, "o-" if len(errors) <= 40 else "-", c=drawing.BLUE)
        drawing.mark_choice(ax, chosen, errors[chosen - 1])
        ax.set(xlabel=counted, ylim=(0, None))
        ax.locator_params("x", integer=True)
    axes[0].set_ylabel(drawing.with_unit("RMSECV", trained.head.unit))
    choices = ", ".join(f"{chosen} (RMSECV {errors[chosen - 1]:.3g})" for errors, chosen in curves.values())
    return drawing.chart(figure, title, f"The cross-validated error at each count. Chosen: {choices}.")
