"""One-class models beside DD-SIMCA, and what the adulterant tests detect. Name parts to run only those."""

import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
from ddsimca import ddsimca
from sklearn.metrics import roc_auc_score

from benchmarks.common import print_table
from benchmarks.tables import cells, splits, table, truth
from nirfield import Recipe, train, validate
from nirfield.data import select, to_spectra
from nirfield.modelling.adulterants import read_adulterants
from nirfield.modelling.assembly import assemble
from nirfield_models import SNV, SavitzkyGolay
from nirfield_models.fitting.adulterants.fit import fit_adulterant_tests
from nirfield_models.fitting.prepared import prepare
from nirfield_models.fitting.tasks import TASKS
from nirfield_models.frozen.inputs import Readings
from nirfield_models.frozen.spectra import numbered
from nirfield_simulators.studies import simulated_study

SETS = {
    "powders": "powders/nirscan.csv",
    "plastics (Avantes)": "plastics/avantes.csv",
    "mayonnaise": "mayonnaise/nir.csv",
    "cultivars": "cultivars/scio.csv",
}
LIBRARIES = SETS | {"drinks": "drinks/nirscan.csv", "plastics (LED)": "plastics/led.csv"}
LEVELS = np.geomspace(0.001, 1, 73)
CULTIVAR_PAIRS = 60


def fitted(spectra, task="genuine", **choices):
    """What `train` saves, without the cross-validation that only describes it; and the prepared spectra."""
    recipe = Recipe(target="label", kind="class", **choices)
    prepared = prepare(assemble([spectra], recipe).training, [None])
    return TASKS[task].fit(prepared, recipe), prepared


def where(spectra, column, *values):
    return select(spectra, np.isin(cells(spectra, column), values))


def read(fit, spectra):
    """The mean spectrum of each sample whose scans are usable, and their ids."""
    samples, batches = numbered(to_spectra([spectra]))
    readings = fit.inputs[0].read(batches, len(samples))
    return readings.spectra[readings.flaws == 0], np.array(samples)[readings.flaws == 0]


def statuses(fit, X):
    readings = Readings(X, np.zeros(len(X), np.intp), X, np.arange(len(X)))
    return fit.judge.judge(fit.inputs, [readings], np.full(len(X), "")).status


def dd_simca(prepared, X):
    """Distances in units of its 5 % limit, on single scans after SNV and a first derivative.

    It takes the components that explain 95 % of the variance, up to ten.
    """
    scans = np.concatenate(prepared.measurements[0].scans)
    derivative = SavitzkyGolay(11, 2, 1).fit(scans)

    def frame(spectra):
        values = pd.DataFrame(derivative.transform(SNV().fit_transform(spectra))).rename(columns=str)
        values.insert(0, "class", "genuine")
        return values

    variance = np.linalg.svd((own := frame(scans).to_numpy()[:, 1:].astype(float)) - own.mean(axis=0))[1] ** 2
    count = int(min(np.searchsorted(np.cumsum(variance), 0.95 * variance.sum()) + 1, 10))
    found = ddsimca(frame(scans), ncomp=count).predict(frame(X)).as_df(count)
    return found["f"].to_numpy(), (found["decision"] == "out").to_numpy()


def one_class(label, pairs):
    """Ours and theirs: the shares of genuine and of other samples stopped, and the area under the curve."""
    rows = []
    for training, test in pairs:
        fit, prepared = fitted(where(training, "label", label), genuine=label)
        X, samples = read(fit, test)
        other = truth(test, "label", samples) != label
        ours = fit.judge.gates[0].distances(X)[0], statuses(fit, X) != "ok"
        rows.append(
            [
                (
                    (stopped & ~other).sum(),
                    (~other).sum(),
                    stopped[other].mean(),
                    roc_auc_score(other, distance),
                )
                if not other.all()
                else (0, 0, stopped.mean(), np.nan)
                for distance, stopped in (ours, dd_simca(prepared, X))
            ]
        )
    stopped, genuine, caught, area = np.moveaxis(rows, 2, 0)
    return np.ravel([stopped.sum(0) / genuine.sum(0), caught.mean(0), np.nanmean(area, 0)])


def one_class_rows():
    by_set = []
    for name, path in SETS.items():
        spectra = table(path)
        pairs = [pair for seed in range(3) for pair in splits(spectra, 3, seed)]
        labels, sizes = np.unique(truth(spectra, "label", set(spectra.columns["sample"])), return_counts=True)
        by_set.append((name, np.mean([one_class(label, pairs) for label in labels[sizes >= 6]], axis=0)))
    oregano = table("oregano/nir.csv", keep_set=True)
    pair = [
        replace(own, columns=own.columns | {"set": [""] * len(own)})
        for own in (where(oregano, "set", s) for s in ("train", "test"))
    ]
    by_set.append(("oregano", one_class("oregano", [pair])))
    by_set.append(("mean", np.mean([figures for _, figures in by_set], axis=0)))
    return [[name, *(f"{x:.1%}" for x in each[:4]), *(f"{x:.3f}" for x in each[4:])] for name, each in by_set]


def lowest_caught(caught):
    """The lowest of `LEVELS` from which on 95 % are stopped."""
    enough = np.minimum.accumulate(caught[::-1])[::-1] >= 0.95
    return LEVELS[enough.argmax()] if enough.any() else np.inf


def mixture_limits(spectra, pairs):
    """By pair: the gate's detection limit, that with the named test, and the stated one. Then statuses."""
    stopped, stated, alarms = {pair: [] for pair in pairs}, {pair: [] for pair in pairs}, []
    rng = np.random.default_rng(0)
    for training, test in splits(spectra, 3, 0):
        for label in dict.fromkeys(label for label, _ in pairs):
            gate, prepared = fitted(where(training, "label", label), genuine=label)
            genuine = read(gate, where(test, "label", label))[0]
            for other in (other for own, other in pairs if own == label):
                named = read_adulterants({other: where(training, "label", other)}, ["label"])
                tests = fit_adulterant_tests(
                    gate.judge, gate.inputs, prepared.measurements, prepared.classes, named
                )
                both = replace(gate, judge=replace(gate.judge, tests=tests))
                pure = read(gate, where(test, "label", other))[0]
                base, level = genuine.repeat(3, axis=0), LEVELS[:, None, None]
                mixtures = np.concatenate((1 - level) * base + level * rng.choice(pure, len(base)))
                stopped[label, other].append(
                    [(statuses(f, mixtures) != "ok").reshape(len(LEVELS), -1) for f in (gate, both)]
                )
                stated[label, other].append(both.judge.detection_limits(label)[0].level or np.inf)
                alarms += zip(statuses(gate, genuine), statuses(both, genuine), strict=True)
    found = [list(map(lowest_caught, np.concatenate(stopped[pair], axis=2).mean(axis=2))) for pair in pairs]
    return *np.transpose(found), np.median(list(stated.values()), axis=1), np.array(alarms)


def of_pairs(name, most):
    spectra = table(SETS[name])
    pairs = list(permutations(np.unique(cells(spectra, "label")).tolist(), 2))
    pairs = [pairs[i] for i in np.sort(np.random.default_rng(0).permutation(len(pairs))[:most])]
    return mixture_limits(spectra, pairs)


def mixture_rows():
    found = {"powders": of_pairs("powders", None), "cultivars": of_pairs("cultivars", CULTIVAR_PAIRS)}
    found["both"] = list(map(np.concatenate, zip(*found.values(), strict=True)))
    return [mixture_row(name, limits, alarms) for name, (*limits, alarms) in found.items()]


def mixture_row(name, limits, alarms):
    # A limit that is never reached counts as 100 %.
    gate, named, stated = np.minimum(limits, 1)
    return [
        name, len(gate), f"{np.median(gate):.1%}", f"{np.median(named):.1%}",
        f"{np.median(named / gate):.2f}", f"{np.median(stated / named):.2f}",
        f"{(np.abs(np.log(stated / named)) <= np.log(1.5)).mean():.0%}", *false_alarms(*alarms.T),
    ]  # fmt: skip


def false_alarms(without, with_tests):
    more = (without == "ok") & (with_tests == "inconclusive")
    return f"{more.mean():.2%}", f"{(with_tests == 'adulterated').mean():.2%}"


def library_row(name, path):
    spectra, without, with_tests = table(path), [], []
    for training, test in (pair for seed in range(3) for pair in splits(spectra, 3, seed)):
        fit = fitted(training, "class", method="finlda-knn")[0]
        X, samples = read(fit, test)
        named = np.array(fit.judge.classes)[fit.judge.panel.votes({0: X})[:, 0]]
        with_tests += list(statuses(fit, X))
        # To stop a wrong name is no false alarm.
        plain = statuses(replace(fit, judge=replace(fit.judge, tests=None)), X)
        without += list(np.where(named == truth(test, "label", samples), plain, "wrong"))
    return [name, len(without), *false_alarms(np.array(without), np.array(with_tests))]


def olive_row(mode):
    spectra = table(f"olive_adulteration/{mode}.csv")
    oils, genuine = where(spectra, "label", "other oil"), where(spectra, "label", "genuine")
    named = read_adulterants(dict.fromkeys(oils.columns["adulterant"], oils), ["label"])

    def stopped_by_tests(training, tested):
        fit, prepared = fitted(training, genuine="genuine")
        tests = fit_adulterant_tests(fit.judge, fit.inputs, prepared.measurements, prepared.classes, named)
        samples, batches = numbered(to_spectra([tested]))
        X = fit.inputs[0].read(batches, len(samples)).spectra
        return (tests.read([X], np.zeros(len(X), np.intp)) > tests.limits[0]).any(axis=1), samples

    ids = cells(genuine, "sample")
    left_out = [
        stopped_by_tests(select(genuine, ids != s), select(genuine, ids == s))[0] for s in np.unique(ids)
    ]
    stopped, samples = stopped_by_tests(genuine, where(spectra, "label", "adulterated"))
    levels = truth(spectra, "level", samples).astype(float)
    by_level = (
        f"{stopped[levels == level].sum()} of {(levels == level).sum()}" for level in np.unique(levels)
    )
    return [mode, f"{np.sum(left_out)} of {len(left_out)}", *by_level]


def milk_rows():
    def watered(levels, count, seed):
        ids = {f"alderlea-water{level:g}-{seed}{n}": level for level in levels for n in range(count)}
        (spectra,) = simulated_study("milk", list(ids), seed=seed)
        return replace(
            spectra, columns=spectra.columns | {"level": [str(ids[s]) for s in spectra.columns["sample"]]}
        )

    genuine = simulated_study("milk", [f"alderlea-{n}" for n in range(40)])
    challenge = watered([2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 20], 60, 2)
    for name, named in {
        "none": {},
        "from pure water": {"water": watered([100], 3, 1)},
        "from 3 samples at 20 %": {"water": watered([20], 3, 1)},
        "from 20 samples at 2 to 20 %": {"water": watered([2, 5, 10, 15, 20], 4, 1)},
    }.items():
        model = train(genuine, adulterants=named).model
        missed = [
            each["level"]
            for each in validate(model, challenge).figures["challenge"]
            if each["catch_rate"] < 0.95
        ]
        found = min(
            level for level in map(float, challenge.columns["level"]) if level > max(missed, default=0)
        )
        stated = [
            f"{limit.level:.1%} ({limit.basis})" for limit in model.head().judge.detection_limits("alderlea")
        ]
        yield [name, f"{found:g}%", *(stated or [""])]


def main(parts):
    alarms = ["More inconclusive", "Called adulterated"]
    tables = {
        "one-class": lambda: print_table(
            "Each class alone, in three 3-fold splits: ours, then DD-SIMCA",
            ["Set", "Genuine stopped", "", "Others stopped", "", "Area under the curve", ""],
            one_class_rows(),
        ),
        "mixtures": lambda: print_table(
            "Detection limits in linear mixtures of held-out spectra: medians over pairs",
            ["Set", "Pairs", "Gate", "Named", "Ratio", "Stated over found", "Within 1.5", *alarms],
            mixture_rows(),
        ),
        "libraries": lambda: print_table(
            "What a library's unasked tests do to genuine samples: three 3-fold splits",
            ["Set", "Verdicts", *alarms],
            (library_row(*each) for each in LIBRARIES.items()),
        ),
        "olive": lambda: print_table(
            "Real olive oils stopped by the six seed oils' tests alone",
            ["Spectra", "Genuine, left out", *(f"{level} %" for level in (1, 2, 4, 8, 12, 16, 20))],
            map(olive_row, ("nir", "raman")),
        ),
        "milk": lambda: print_table(
            "Added water in simulated milk", ["Test", "Stopped 95 % of the time", "Stated"], milk_rows()
        ),
    }  # fmt: skip
    for part in parts or tables:
        tables[part]()


if __name__ == "__main__":
    main(sys.argv[1:])
