"""The automatic search against plain PLS, shrinkage LDA and 3-NN, on every real set."""

import time
from functools import partial

import numpy as np
from joblib import Parallel, delayed, parallel_config
from scipy.signal import savgol_filter
from scipy.stats import gmean
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from benchmarks.common import load, print_table
from nirfield_models.auto.classifier import AutoClassifier
from nirfield_models.auto.regressor import AutoRegressor
from nirfield_models.designs import kennard_stone
from nirfield_models.fitting.metrics import rmse
from nirfield_models.regression.pls import PLS
from nirfield_models.splits import group_indices, group_means, grouped_folds

SEEDS = range(5)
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
}
CASES = [(name, target) for name, targets in PROPERTIES.items() for target in targets.split()]
CLASS_SETS = [
    ("powders/nirscan",),
    ("drinks/nirscan",),
    ("mayonnaise/nir",),
    ("plastics/avantes",),
    ("plastics/led",),
    ("plastics/avantes", "plastics/led"),
]


def each(function, arguments):
    """A process a core, and one thread in each."""

    def alone(*own):
        with parallel_config(n_jobs=1):
            return function(*own)

    return Parallel(-1, return_as="generator")(delayed(alone)(*own) for own in arguments)


def triplicates(name, target):
    """The scans that have a target, their text columns and each one's unit: three of a sample in a row."""
    _, X, columns = load(f"{name}.csv")
    samples, replicates = group_indices(columns["sample"], len(X)), columns.get("replicate", np.ones(len(X)))
    units = group_indices(samples * len(X) + (replicates.astype(int) - 1) // 3, len(X))
    sizes = np.bincount(units)[units]
    kept = (columns[target] != "") & (sizes == sizes.max())
    return X[kept], {heading: cells[kept] for heading, cells in columns.items()}, units[kept]


def unit_means(X, units, *labels):
    _, first, owners = np.unique(units, return_index=True, return_inverse=True)
    order = first.argsort()
    return group_means(X, owners)[order], *(label[first[order]] for label in labels)


def quantity(name, target):
    """Units, values, samples, and the test rows: the set's own, or else the Kennard-Stone quarter."""
    scans, columns, units = triplicates(name, target)
    X, y, samples, *own = unit_means(
        scans, units, *(columns[h] for h in (target, "sample", "set") if h in columns)
    )
    return X, y.astype(float), samples, own[0] == "test" if own else kennard_stone(X)


def rmseps(name, target, seed, effort, random_split):
    """Ours, and scikit-learn's PLS with as many factors as five folds choose."""
    X, y, samples, test = quantity(name, target)
    if random_split:
        test = grouped_folds(group_indices(samples, len(y)), 4, seed) == 0
    training = X[~test], y[~test], samples[~test]
    plain = PLSRegression(PLS(random_state=seed).fit(*training).factors_, scale=False).fit(*training[:2])
    ours = AutoRegressor(effort, random_state=seed).fit(*training)
    return [rmse(model.predict(X[test]) - y[test]) for model in (ours, plain)]


def all_rmseps(seeds, effort="normal", random_split=False):
    """Cases x seeds x (ours, plain)."""
    runs = each(rmseps, [(*case, seed, effort, random_split) for case in CASES for seed in seeds])
    return np.reshape(list(runs), (len(CASES), len(seeds), 2))


def ratios(errors):
    return np.median(errors[..., 0] / errors[..., 1], axis=1)


def summary(label, errors):
    shares, others = ratios(errors), [name != "corn/m5" for name, _ in CASES]
    worst = f"{shares.max():.2f} ({' '.join(CASES[shares.argmax()])})"
    return label, f"{gmean(shares):.3f}", f"{gmean(shares[others]):.3f}", worst


def peer_hits(scans, y, units, tests, truth):
    """LDA learns from single scans and 3-NN from units, as suits each."""
    snv = partial(scale, axis=1)
    slope = partial(savgol_filter, window_length=11 if scans.shape[1] > 20 else 3, polyorder=2, deriv=1)
    means, labels = unit_means(scans, units, y)
    for treat in (np.asarray, snv, slope, lambda X: slope(snv(X))):
        lda = LinearDiscriminantAnalysis("lsqr", shrinkage="auto").fit(treat(scans), y)
        knn = KNeighborsClassifier(3).fit(treat(means), labels)
        yield from ((peer.predict(treat(tests)) == truth).sum() for peer in (lda, knn))


def class_hits(names, seed, shuffled=False):
    """The units, and how many of them we and the best peer name rightly in five folds."""
    loaded = [triplicates(name, "label") for name in names]
    modes, (_, columns, units) = [X for X, *_ in loaded], loaded[0]
    X, y, samples = np.hstack(modes), columns["label"], group_indices(columns["sample"], len(units))
    if shuffled:
        y = np.random.default_rng(seed).permutation(y[np.unique(samples, return_index=True)[1]])[samples]
    folds, ours, peers = grouped_folds(samples, 5, seed, strata=y), 0, 0
    for test in folds == np.arange(5)[:, None]:
        model = AutoClassifier(modes=[mode.shape[1] for mode in modes], random_state=seed)
        tests, truth = unit_means(X[test], units[test], y[test])
        ours += (model.fit(X[~test], y[~test], samples[~test], units[~test]).predict(tests) == truth).sum()
        peers += np.array(
            [
                list(
                    peer_hits(
                        mode[~test], y[~test], units[~test], unit_means(mode[test], units[test])[0], truth
                    )
                )
                for mode in modes
            ]
        )
    return len(np.unique(units)), ours, peers.max()


def class_row(names):
    units, ours, peers = np.array(list(each(class_hits, [(names, seed) for seed in SEEDS[:3]]))).T
    shares = (f"{hits.sum() / units.sum():.1%}" for hits in (ours, peers))
    return " + ".join(names), units[0], *shares, f"{(ours - peers).min():+d}"


def shuffled_quantity(name, target):
    X, y, samples, _ = quantity(name, target)
    y, errors = np.random.default_rng(0).permutation(y), []
    for test in grouped_folds(group_indices(samples, len(y)), 5, 0) == np.arange(5)[:, None]:
        estimates = AutoRegressor().fit(X[~test], y[~test], samples[~test]).predict(X[test])
        errors += zip(estimates - y[test], y[~test].mean() - y[test], strict=True)
    ours, mean = np.transpose(errors)
    return f"{name} {target}", f"RMSEP {rmse(ours):.3g}", f"{rmse(mean):.3g} by the mean"


def shuffled_classes(name):
    units, ours, _ = class_hits((name,), 0, shuffled=True)
    shares = np.unique(triplicates(name, "label")[1]["label"], return_counts=True)[1]
    return name, f"accuracy {ours / units:.1%}", f"{shares.max() / shares.sum():.1%} by the largest class"


def cost(effort):
    X, y, samples, test = quantity("soil/nir", "Ciso")
    spent = []
    for model in (PLS(), PLS(), AutoRegressor(effort)):  # The first only warms up.
        start = time.process_time()
        model.fit(X[~test], y[~test], samples[~test])
        spent.append(time.process_time() - start)
    return effort, f"{spent[2]:.1f}", f"{spent[2] / spent[1]:.0f}"


def main():
    errors = all_rmseps(SEEDS)
    print_table(
        "RMSEP, as the median of five seeds",
        ["Set", "Property", "auto", "Plain PLS", "Ratio"],
        (
            (*case, *(f"{error:.3g}" for error in medians), f"{ratio:.2f}")
            for case, medians, ratio in zip(CASES, np.median(errors, axis=1), ratios(errors), strict=True)
        ),
    )
    print_table(
        "RMSEP over plain PLS's, on the 27 properties",
        ["Search", "Geometric mean", "Without corn m5", "Worst"],
        [
            summary("normal", errors),
            summary("quick, one seed", all_rmseps([0], "quick")),
            summary("normal, one random quarter", all_rmseps([0], random_split=True)),
        ],
    )
    print_table(
        "Accuracy in five folds, over three seeds",
        ["Set", "Units", "auto", "Best peer, with hindsight", "Units ahead, in the worst seed"],
        map(class_row, CLASS_SETS),
    )
    shuffled = [
        *each(shuffled_quantity, [("corn/m5", "oil"), ("emulsions/raman", "PUFA_fat")]),
        *each(shuffled_classes, [("mayonnaise/nir",), ("plastics/avantes",)]),
    ]
    print_table("Shuffled targets, in five folds", ["Set", "auto", "Chance"], shuffled)
    costs = each(cost, [("quick",), ("normal",)])
    print_table("One search on soil carbon", ["Effort", "CPU seconds", "Times a plain PLS"], costs)


if __name__ == "__main__":
    main()
