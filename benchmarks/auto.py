"""The automatic search against release 0.1.0, PLS and the AOM ridge of nirs4all, on every real set."""

from functools import partial

import numpy as np
from aom_nirs.ridge import AOMRidgeRegressor
from joblib import Parallel, delayed, parallel_config
from scipy.signal import savgol_filter
from scipy.stats import gmean
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from benchmarks import release
from benchmarks.common import load, print_table
from nirfield_models.auto.classifier import AutoClassifier
from nirfield_models.auto.regressor import AutoRegressor
from nirfield_models.fitting.metrics import rmse
from nirfield_models.methods import fit_method
from nirfield_models.regression.pls import PLS
from nirfield_models.splits import group_indices, group_means, grouped_folds

CORN, EMULSIONS = "moisture oil protein starch", "PUFA_sample PUFA_fat"
PROPERTIES = {
    "corn/m5": CORN,
    "corn/mp5": CORN,
    "corn/mp6": CORN,
    "diesel/nir": "BP50 CN D4052 FLASH FREEZE TOTAL VISC",
    "soil/nir": "Ciso Nt CEC",
    "emulsions/nir": EMULSIONS,
    "emulsions/raman": EMULSIONS,
    "sucrose/nirscan": "sucrose",
    "milk_weeks/transmittance": "fat protein lactose urea",
    "wheat_instruments/a1": "protein",
    "wheat_instruments/a3": "protein",
}
CASES = [(name, target) for name, targets in PROPERTIES.items() for target in targets.split()]
CLASS_SETS = [
    ("powders/nirscan",),
    ("drinks/nirscan",),
    ("mayonnaise/nir",),
    ("plastics/avantes",),
    ("plastics/led",),
    ("plastics/avantes", "plastics/led"),
    ("cultivars/scio",),
]


def each(function, arguments):
    """A process a core, and one thread in each."""

    def alone(*own):
        with parallel_config(n_jobs=1):
            return function(*own)

    return Parallel(-1, return_as="generator")(delayed(alone)(*own) for own in arguments)


def triplicates(name, target):
    """The scans with a target, their text columns, and each one's measurement: three scans of a sample."""
    _, X, columns = load(f"{name}.csv")
    samples, replicates = group_indices(columns["sample"], len(X)), columns.get("replicate", np.ones(len(X)))
    measurements = group_indices(samples * len(X) + (replicates.astype(int) - 1) // 3, len(X))
    sizes = np.bincount(measurements)[measurements]
    kept = (columns[target] != "") & (sizes == sizes.max())
    return X[kept], {heading: cells[kept] for heading, cells in columns.items()}, measurements[kept]


def measurement_means(X, measurements, *labels):
    _, first, owners = np.unique(measurements, return_index=True, return_inverse=True)
    order = first.argsort()
    return group_means(X, owners)[order], *(label[first[order]] for label in labels)


def quantity(name, target):
    """Spectra, values, samples, and the test rows of each split: the set's own, or five random ones."""
    scans, columns, measurements = triplicates(name, target)
    X, y, samples, *own = measurement_means(
        scans, measurements, *(columns[h] for h in (target, "sample", "set") if h in columns)
    )
    first, samples = np.unique(samples, return_index=True, return_inverse=True)[1:]
    samples = first.argsort().argsort()[samples]
    chosen = (np.random.default_rng(s).permutation(len(first))[: round(0.3 * len(first))] for s in range(5))
    return X, y.astype(float), samples, [own[0] == "test"] if own else [np.isin(samples, c) for c in chosen]


def splits(case):
    X, y, samples, tests = quantity(*case)
    return [((X[~test], y[~test], samples[~test]), X[test], y[test]) for test in tests]


def rmseps(fit, case):
    return [rmse(fit(*training).predict(X) - y) for training, X, y in splits(case)]


def released_rmseps(case):
    answers = release.predictions([(AutoRegressor(), training, X) for training, X, _ in splits(case)])
    return [rmse(estimates - y) for estimates, (*_, y) in zip(answers, splits(case), strict=True)]


def pls_rmseps(case, tuned):
    """scikit-learn's. Five folds choose the factors and, if `tuned`, one of six preprocessings."""
    filters = [np.asarray, *(partial(savgol_filter, window_length=17, polyorder=2, deriv=d) for d in (1, 2))]
    treatments = [*filters, *(lambda X, own=own: own(scale(X, axis=1)) for own in filters)]
    errors = []
    for (X, y, samples), new, truth in splits(case):
        fits = [(PLS().fit(treat(X), y, samples), treat) for treat in treatments[: 6 if tuned else 1]]
        best, treat = min(fits, key=lambda fit: fit[0].rmsecv_)
        errors.append(
            rmse(PLSRegression(best.factors_, scale=False).fit(treat(X), y).predict(treat(new)) - truth)
        )
    return errors


def aom_rmseps(case):
    """Its fast preset, which still takes many seconds, and so meets only the first split."""
    (X, y, _), new, truth = splits(case)[0]
    ridge = AOMRidgeRegressor(
        selection="global", operator_bank="compact", cv=KFold(5, shuffle=True, random_state=0)
    )
    return [rmse(ridge.fit(X, y).predict(new).ravel() - truth)]


def by_case(function):
    return list(each(function, [(case,) for case in CASES]))


def ratios(ours, theirs):
    return np.array(
        [np.mean(own[: len(other)]) / np.mean(other) for own, other in zip(ours, theirs, strict=True)]
    )


def summary(label, shares):
    m5 = np.array([name == "corn/m5" for name, _ in CASES])
    worst = np.where(m5, 0, shares).argmax()
    means = (f"{gmean(shares[cases]):.2f}" for cases in (m5 | ~m5, ~m5, m5))
    return label, *means, f"{shares[worst]:.2f} ({' '.join(CASES[worst])})"


def own_predictions(jobs):
    return [model.fit(*training).predict(X) for model, training, X in jobs]


def accuracy(names, predictions=own_predictions, seeds=3, shuffled=False):
    """On measurements, in five folds by sample."""
    loaded = [triplicates(name, "label") for name in names]
    modes, (_, columns, measurements) = [X for X, *_ in loaded], loaded[0]
    X, y, samples = np.hstack(modes), columns["label"], group_indices(columns["sample"], len(measurements))
    if shuffled:
        y = np.random.default_rng(0).permutation(y[np.unique(samples, return_index=True)[1]])[samples]
    jobs, truth = [], []
    for seed in range(seeds):
        for test in grouped_folds(samples, 5, seed, strata=y) == np.arange(5)[:, None]:
            new, labels = measurement_means(X[test], measurements[test], y[test])
            model = AutoClassifier(modes=[mode.shape[1] for mode in modes], random_state=seed)
            jobs.append((model, (X[~test], y[~test], samples[~test], measurements[~test]), new))
            truth.append(labels)
    return np.mean(np.concatenate(predictions(jobs)) == np.concatenate(truth))


def class_row(names):
    seeds = 1 if names == ("cultivars/scio",) else 3
    return " + ".join(names), *(
        f"{accuracy(names, own, seeds):.1%}" for own in (own_predictions, release.predictions)
    )


def shuffled_quantity(name, target):
    X, y, samples, _ = quantity(name, target)
    y, errors = np.random.default_rng(0).permutation(y), []
    for test in grouped_folds(group_indices(samples, len(y)), 5, 0) == np.arange(5)[:, None]:
        estimates = AutoRegressor().fit(X[~test], y[~test], samples[~test]).predict(X[test])
        errors += zip(estimates - y[test], y[~test].mean() - y[test], strict=True)
    ours, mean = np.transpose(errors)
    return f"{name} {target}", f"RMSEP {rmse(ours):.3g}", f"{rmse(mean):.3g} by the mean"


def shuffled_classes(name):
    ours = accuracy((name,), seeds=1, shuffled=True)
    shares = np.unique(triplicates(name, "label")[1]["label"], return_counts=True)[1]
    return name, f"accuracy {ours:.1%}", f"{shares.max() / shares.sum():.1%} by the largest class"


def quantities():
    ours = by_case(partial(rmseps, AutoRegressor().fit))
    released, tuned = by_case(released_rmseps), by_case(partial(pls_rmseps, tuned=True))
    print_table(
        "RMSEP, as the mean of the splits",
        ["Set", "Property", "auto", "Of release 0.1.0's", "Of tuned PLS's"],
        (
            (*case, f"{np.mean(own):.3g}", *(f"{ratio:.2f}" for ratio in shares))
            for case, own, *shares in zip(
                CASES, ours, ratios(ours, released), ratios(ours, tuned), strict=True
            )
        ),
    )
    header = ["Geometric mean", "Without corn m5", "Corn m5", "Worst other"]
    peers = {
        "Tuned PLS": tuned,
        "Plain PLS": by_case(partial(pls_rmseps, tuned=False)),
        "Release 0.1.0": released,
        "AOM ridge": by_case(aom_rmseps),
    }
    rows = (summary(name, ratios(ours, theirs)) for name, theirs in peers.items())
    print_table(f"auto's RMSEP over a peer's, on {len(CASES)} properties", ["Peer", *header], rows)
    others = {name: partial(fit_method, name) for name in ("gaussian-process", "local-pls")}
    others["auto, quick"] = AutoRegressor("quick").fit
    rows = (summary(name, ratios(by_case(partial(rmseps, fit)), tuned)) for name, fit in others.items())
    print_table("RMSEP over tuned PLS's", ["Method", *header], rows)


def classes():
    rows = each(class_row, [(names,) for names in CLASS_SETS])
    print_table("Accuracy in five folds", ["Set", "auto", "Release 0.1.0"], rows)


def chance():
    shuffled = [
        *each(shuffled_quantity, [("corn/m5", "oil"), ("emulsions/raman", "PUFA_fat")]),
        *each(shuffled_classes, [("mayonnaise/nir",), ("plastics/avantes",)]),
    ]
    print_table("Shuffled targets, in five folds", ["Set", "auto", "Chance"], shuffled)


if __name__ == "__main__":
    quantities()
    classes()
    chance()
