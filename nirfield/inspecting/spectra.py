"""What spectra show before any model: their shape, their noise, their outliers and their design."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nirfield.data import Source, load_tables, to_spectra
from nirfield.errors import NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.assembly import twins_among
from nirfield.modelling.confounding import confounding
from nirfield.modelling.ranges import within
from nirfield.modelling.recipe import Range
from nirfield_drivers.table import SpectraTable
from nirfield_models.arrays import Array, Floats, Indices, Mask
from nirfield_models.errors import ModelError
from nirfield_models.fitting.dataset import ModeScans
from nirfield_models.fitting.grouping import FACTORS
from nirfield_models.fitting.influence import FEWEST_FOR_OUTLIERS, Components
from nirfield_models.frozen.inputs import scan_flaws
from nirfield_models.frozen.quality import breaks_of, disagreement, replicate_limit, usable_range
from nirfield_models.frozen.spectra import Spectra, describe_range
from nirfield_models.kinds import Kind
from nirfield_models.preprocessing.named import fit_steps, parse_steps
from nirfield_models.splits import group_means
from nirfield_models.words import some_of

#: The ways to show spectra: the preprocessing, and the points that it needs.
VIEWS = {"Raw": ("", 1), "SNV": ("snv", 3), "1st derivative": ("d1", 22), "2nd derivative": ("d2", 22)}
_FEWEST_IN_A_CLASS = 3


class Outlier(NamedTuple):
    """Both distances are shares of their limit."""

    sample: str
    score_distance: float
    residual: float


@dataclass(frozen=True, eq=False)
class Column:
    """Each sample's class or value. A column that is no `target` says how or when samples were measured."""

    name: str
    kind: Kind
    known: dict[str, str | float]
    target: bool

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(sorted(Counter(map(str, self.known.values())).items()))

    def of(self, samples: Array) -> Array:
        """Empty text or NaN for a sample that has none."""
        blank = "" if self.kind == "class" else np.nan
        return np.array([self.known.get(sample, blank) for sample in samples.tolist()])


@dataclass(frozen=True, eq=False)
class ModeLook:
    #: Every scan, on the whole axis.
    measured: Spectra
    usable: Mask
    breaks: tuple[int, ...]
    #: The scans that can be read, on the usable range, and each one's row in `samples`.
    scans: Floats
    owners: Indices
    samples: Array
    #: The samples with a scan that is dark, flat or incomplete.
    unreadable: list[str]
    #: What the components are of.
    preprocess: str

    @property
    def name(self) -> str:
        return self.measured.mode

    @property
    def axis(self) -> Floats:
        return self.measured.axis[self.usable]

    @property
    def stretches(self) -> list[list[float]]:
        """The two ends of each part of the usable range."""
        return [part[[0, -1]].tolist() for part in np.split(self.axis, self.breaks)]

    @property
    def views(self) -> list[str]:
        return [view for view, (_, fewest) in VIEWS.items() if len(self.axis) >= fewest]

    @cached_property
    def means(self) -> Floats:
        return group_means(self.scans, self.owners)

    def viewed(self, view: str, rows: Indices) -> Floats:
        return fit_steps(VIEWS[view][0], self.means[:2], self.breaks)(self.means[rows])

    @property
    def has_components(self) -> bool:
        return len(self.samples) > 2

    @cached_property
    def components(self) -> Components:
        return Components.of(fit_steps(self.preprocess, self.means, self.breaks)(self.means))

    @cached_property
    def influence(self) -> Floats | None:
        """As in `Components`, the greatest in three views.

        Raw spectra show a wrong level, which preprocessing hides, and second differences a spike or noise.
        """
        if len(self.samples) < FEWEST_FOR_OUTLIERS:
            return None
        others = [self.means] + [np.diff(self.means, 2)] * ("2nd derivative" in self.views)
        greatest: Floats = np.max([c.influence() for c in (self.components, *map(Components.of, others))], 0)
        return greatest

    @cached_property
    def outliers(self) -> list[Outlier]:
        """Worst first."""
        if self.influence is None:
            return []
        worst = self.influence.max(axis=0)
        rows = np.argsort(-worst, kind="stable")[: (worst > 1).sum()]
        return [Outlier(str(self.samples[row]), *self.influence[:, row].tolist()) for row in rows]

    @cached_property
    def noise(self) -> Floats | None:
        """At each usable point, the pooled SD of a sample's scans. None without replicates."""
        if not (freedom := len(self.scans) - len(self.samples)):
            return None
        deviations = self.scans - self.means[self.owners]
        pooled: Floats = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / freedom)
        return pooled

    @cached_property
    def disagreeing(self) -> list[str]:
        """The samples with a scan so unlike their others that a model would ask to measure again."""
        if (limit := replicate_limit(self.scans, self.owners)) is None:
            return []
        order, ends = np.argsort(self.owners, kind="stable"), np.cumsum(np.bincount(self.owners))[:-1]
        by_sample = zip(self.samples.tolist(), np.split(order, ends), strict=True)
        return [s for s, rows in by_sample if len(rows) > 1 and disagreement(self.scans[rows]).max() > limit]

    def as_json(self) -> dict[str, Any]:
        return {
            "mode": self.name,
            "samples": len(self.samples),
            "scans": len(self.measured.samples),
            "points": len(self.measured.axis),
            "range": self.measured.axis[[0, -1]].tolist(),
            "usable_range": self.stretches,
            "unit": self.measured.unit,
            "quantity": self.measured.quantity,
            "preprocess": self.preprocess,
            "explained_variance": self.components.explained[:10].tolist() if self.has_components else [],
            "replicate_noise": None if self.noise is None else float(np.median(self.noise)),
            "outliers": [outlier._asdict() for outlier in self.outliers],
            "unreadable": self.unreadable,
            "disagreeing": self.disagreeing,
        }


@dataclass(frozen=True, eq=False)
class FirstLook:
    sources: list[str]
    samples: int
    modes: list[ModeLook]
    columns: list[Column]
    warnings: list[str]

    @property
    def scans(self) -> int:
        return sum(len(mode.measured.samples) for mode in self.modes)

    @property
    def simulated(self) -> bool:
        return any(mode.measured.simulated for mode in self.modes)

    def column(self, name: str) -> Column:
        found = [each for each in self.columns if each.name.casefold() == name.casefold()]
        if not found:
            names = some_of((each.name for each in self.columns), 20) or "none"
            raise NirfieldError(f"The data has no column '{name}' to colour by. It has: {names}.")
        return found[0]

    def as_json(self) -> dict[str, Any]:
        def described(each: Column) -> dict[str, Any]:
            values = each.known.values()
            own = {"classes": each.counts} if each.kind == "class" else {"range": [min(values), max(values)]}
            return {"name": each.name, "kind": each.kind, "samples": len(values), **own}

        return {
            "samples": self.samples,
            "scans": self.scans,
            "simulated": self.simulated,
            "modes": [mode.as_json() for mode in self.modes],
            "columns": list(map(described, self.columns)),
            "warnings": self.warnings,
        }


def first_look(
    data: Source | Iterable[Source], *, ranges: Iterable[Any] = (), preprocess: str | None = None
) -> FirstLook:
    """`ranges` and `preprocess` are as in a `Recipe`. By default the PCA follows SNV."""
    parse_steps(preprocess or "")
    tables, warnings = load_tables(data), list[str]()
    numbers = {s: n for n, s in enumerate(dict.fromkeys(s for t in tables for s in t.columns["sample"]))}
    modes = within(_modes(tables, numbers, warnings), [Range.of(each) for each in ranges])
    found = _columns(tables, warnings)
    twins_among(tables, numbers, warnings)
    sources = list(dict.fromkeys(Path(table.source).name for table in tables))
    return FirstLook(sources, len(numbers), [_look_at(mode, preprocess) for mode in modes], found, warnings)


def _modes(tables: Sequence[SpectraTable], numbers: dict[str, int], warnings: list[str]) -> list[ModeScans]:
    """Scans that one model could not take together are shown apart."""
    by_mode, modes = defaultdict(list), []
    for batch in to_spectra(tables):
        by_mode[batch.mode].append(batch)
    for name, batches in by_mode.items():
        try:
            modes.append(ModeScans.merged(batches, numbers))
        except ModelError as error:
            warnings.append(str(error))
            alike = defaultdict(list)
            for batch in batches:
                setup = name, batch.configuration, batch.reference_kind, batch.quantity
                title = " ".join(filter(None, [*setup, describe_range(batch.axis, batch.unit)]))
                alike[title, len(batch.axis)].append(replace(batch, mode=title))
            modes += (ModeScans.merged(own, numbers) for own in alike.values())
    return modes


def _look_at(mode: ModeScans, preprocess: str | None) -> ModeLook:
    spectra = mode.spectra
    usable = usable_range(spectra.values, mode.owners, spectra.quantity)
    scans, ids = spectra.values[:, usable], np.array(spectra.samples)
    readable = scan_flaws(scans, spectra.quantity) == 0 if usable.any() else np.zeros(len(scans), bool)
    if not readable.any():
        raise NirfieldError(
            f"Every scan{f' in {spectra.mode}' * bool(spectra.mode)} is dark, flat, saturated or incomplete. "
            "Check that the file holds spectra, and that their quantity is stated rightly."
        )
    _, first, owners = np.unique(mode.owners[readable], return_index=True, return_inverse=True)
    steps, fewest = VIEWS["SNV"]
    return ModeLook(
        measured=spectra,
        usable=usable,
        breaks=breaks_of(np.insert(usable, mode.breaks, False)),
        scans=scans[readable],
        owners=owners,
        samples=ids[readable][first],
        unreadable=list(dict.fromkeys(ids[~readable].tolist())),
        preprocess=steps * int(usable.sum() >= fewest) if preprocess is None else preprocess,
    )


def _columns(tables: Sequence[SpectraTable], warnings: list[str]) -> list[Column]:
    found = []
    for name in columns.target_columns(tables):
        try:
            cells = columns.measured(columns.by_sample(tables, name))
            kind = columns.kind_of(name, cells.values(), has_unit=False)
            known = columns.targets(name, cells, kind, ())
        except NirfieldError as error:
            warnings.append(f"'{name}' cannot be a target as it stands. {error}")
            kind, known = "class", dict(columns.levels(tables, name))
            found.append(Column(name, kind, known, target=False))
            continue
        if known:
            found.append(Column(name, kind, known, target=True))
            warnings += confounding(tables, name, known) + _small_classes(found[-1])
    for name in ("set", "claim", *FACTORS):
        if len(set((levels := columns.levels(tables, name)).values())) > 1:
            found.append(Column(name, "class", dict(levels), target=False))
    return found


def _small_classes(target: Column) -> list[str]:
    """Nothing for a column of remarks or names, whose every cell differs."""
    rare = [label for label, count in target.counts.items() if count < _FEWEST_IN_A_CLASS]
    if target.kind != "class" or not 0 < len(rare) <= len(target.counts) / 2:
        return []
    return [f"In '{target.name}', these have under three samples, too few to validate: {some_of(rare)}."]
