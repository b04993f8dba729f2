"""The water paper's whole procedure: its cost, and its tables on simulated and on real spectra."""

import _thread
import threading
import time
from collections import defaultdict
from contextlib import suppress

import numpy as np

from benchmarks.common import load, peak_memory_mb, print_table
from nirfield_models.frozen.quality import breaks_of, usable_range
from nirfield_models.splits import group_indices, grouped_folds
from nirfield_models.voting.modes import Mode
from nirfield_models.voting.search import search_votes
from nirfield_models.voting.sets import Sets
from nirfield_models.voting.tables import validation_table
from nirfield_simulators.studies import simulated_study

PAPER_RANGES_NM = {"1mm": (780, 2498), "4mm": (780, 1880), "10mm": (780, 1388)}
SPLITS = 6
CALIBRATION, PREDICTION, VALIDATION = range(3)


def search_of(spectra, y, sets, breaks=()):
    """`spectra` has a table for each mode. `sets` says which set each row is in."""
    X = np.hstack(spectra)
    modes = Mode.side_by_side([mode.shape[1] for mode in spectra], breaks, X.shape[1])
    cal, pred = sets == CALIBRATION, sets == PREDICTION
    return search_votes(Sets.of(X[cal], y[cal], X[pred], y[pred]), modes)


def table_of(search, spectra, y, sets):
    return validation_table(search, np.hstack(spectra)[sets == VALIDATION], y[sets == VALIDATION])


def percent(share):
    return f"{100 * share:.1f}"


def seconds_to_stop(work, after):
    timer, start = threading.Timer(after, _thread.interrupt_main), time.perf_counter()
    timer.start()
    with suppress(KeyboardInterrupt):
        work()
        timer.join()
    return time.perf_counter() - start - after


def simulated_water():
    tables = simulated_study("water", 486, list(PAPER_RANGES_NM))
    nm, names = tables[0].axis, list(PAPER_RANGES_NM)
    spectra = [
        t.values[:, (nm >= a) & (nm <= b)] for t, (a, b) in zip(tables, PAPER_RANGES_NM.values(), strict=True)
    ]
    y = np.array(tables[0].columns["label"])
    pairs = grouped_folds(group_indices(tables[0].columns["sample"], len(y)), 81, 0, y)
    sets = np.digitize(pairs, [30, 55])  # 60, 50 and 52 samples of each class, as in the paper
    start = time.perf_counter()
    search = search_of(spectra, y, sets)
    taken, memory = time.perf_counter() - start, peak_memory_mb()
    stop = max(seconds_to_stop(lambda: search_of(spectra, y, sets), share * taken) for share in (0.03, 0.3))
    print_table(
        "The whole procedure at the paper's size (simulated water)",
        ["seconds", "peak memory, MB", "seconds to stop"],
        [[f"{taken:.1f}", f"{memory:.0f}", f"{stop:.2f}"]],
    )

    def describe(fusion):
        if len(fusion.members) > 1:
            return ""
        model = fusion.members[0].model
        first, last = 780 + 2 * model.start, 780 + 2 * (model.start + model.width - 1)
        return f"{first}-{last} nm, k {model.k}" + (
            ", Norris {} {} {}".format(*model.norris) if model.norris.reach else ""
        )

    print_table(
        "Simulated water, % of spectra (no evidence of accuracy on real water)",
        ["stage", "cuvettes", "model", "prediction", "validation", "by class", "spread"],
        (
            [
                row.stage,
                " + ".join(names[mode] for mode in row.fusion.modes),
                describe(row.fusion),
                percent(row.fusion.score.accuracy),
                percent(row.validation.accuracy),
                ", ".join(map(percent, row.validation.class_accuracies)),
                percent(row.validation.spread),
            ]
            for row in table_of(search, spectra, y, sets)
            if not row.stage.startswith("all but")
        ),
    )


def real(title, files, quantity, shuffle=False):
    tables = [load(file) for file in files.values()]
    y, names = tables[0][2]["label"], list(files)
    samples = group_indices(tables[0][2]["sample"], len(y))
    usable = [usable_range(X, samples, quantity) for _, X, _ in tables]
    spectra = [X[:, mask] for (_, X, _), mask in zip(tables, usable, strict=True)]
    offsets = np.cumsum([0, *(mask.sum() for mask in usable)])
    breaks = [offset + b for offset, mask in zip(offsets, usable, strict=False) for b in breaks_of(mask)]
    scores = defaultdict(list)
    for seed in range(SPLITS):
        if shuffle:
            y = np.random.default_rng(seed).permutation(y[np.unique(samples, return_index=True)[1]])[samples]
        sets = grouped_folds(samples, 3, seed, y)
        for row in table_of(search_of(spectra, y, sets, breaks), spectra, y, sets):
            modes = "any" if row.stage == "chosen" else " + ".join(names[mode] for mode in row.fusion.modes)
            if not row.stage.startswith("all but"):
                scores[row.stage, modes].append((row.fusion.score.accuracy, row.validation.accuracy))
    print_table(
        f"{title}, % of spectra, mean of {SPLITS} splits into thirds by sample",
        ["stage", "modes", "prediction", "validation", "its standard deviation"],
        (
            [*key, *map(percent, np.mean(each, axis=0)), percent(np.std(each, axis=0, ddof=1)[1])]
            for key, each in scores.items()
        ),
    )


if __name__ == "__main__":
    simulated_water()
    real("Plastics", {"Avantes": "plastics/avantes.csv", "LED": "plastics/led.csv"}, "reflectance")
    real("Mayonnaise", {"NIR": "mayonnaise/nir.csv"}, "absorbance")
    real("Mayonnaise with shuffled labels", {"NIR": "mayonnaise/nir.csv"}, "absorbance", shuffle=True)
