"""What a head records of how it was built and tested. They are stored, and printed, as JSON."""

from typing import Any, Literal, Required, TypedDict


class ClassFigures(TypedDict):
    samples: int
    accuracy: float
    rejected: float
    inconclusive: float


class Overlap(TypedDict):
    """`share` of the samples of class `label` lie within the gate of `passes_as`."""

    label: str
    passes_as: str
    share: float


class Challenge(TypedDict):
    """The samples of a foreign class, or those spiked with an adulterant at one `level`, in per cent."""

    name: str
    level: float | None
    samples: int
    stopped: int
    #: The share stopped, and its 95 % confidence limits.
    catch_rate: float
    low: float
    high: float
    #: Those that were called `adulterated`.
    adulterated: int


class Pair(TypedDict):
    """How far the samples of `label` lie from the class `other`: the median, in units of its gate's limit."""

    label: str
    other: str
    distance: float
    #: The share of them that lie within that limit.
    share: float


class Difference(TypedDict):
    """A sample less the mean of class `label`, after scatter correction. Genuine ones lie within ± `band`."""

    label: str
    mode: str
    unit: str | None
    axis: list[float]
    values: list[float]
    band: list[float]
    #: The points that stand out of the band, the furthest first.
    peaks: list[float]


class Figures(TypedDict, total=False):
    """A validation. Rates are shares of the samples whose scans could be read."""

    design: Required[str]
    samples: Required[int]
    #: The share called `unknown` or `not_transferred`.
    rejected: Required[float]
    bad_scans: Required[int]
    inconclusive: float
    #: The modes that the validated fits used, where those are not the saved model's.
    other_modes: list[str]

    accuracy: float
    accuracy_spread: float
    chance: float
    wrong_verdicts: int
    #: The `inconclusive` samples whose raw answer was wrong, which a second portion might get wrongly named.
    wrong_inconclusive: int
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]
    outsiders: int
    outsiders_accepted: int
    overlaps: list[Overlap]
    #: The share of genuine samples called `adulterated`.
    adulterated: float
    #: The samples, lots or days behind a one-class model's limit.
    independent_samples: int
    challenge: list[Challenge]
    #: The closest pairs of classes, closest first.
    selectivity: list[Pair]

    rmsep: float
    bias: float
    sep: float | None
    slope: float | None
    r: float | None
    rpd: float | None
    rmsep_of_mean: float
    rmsep_accepted: float | None
    coverage: float | None
    rmsep_by_mode: dict[str, float | None]

    #: The same for one measurement at a time, where samples have several.
    by_measurement: "Figures"
    #: The training set's, where these figures are a test set's.
    cross_validation: "Figures"
    before_transfer: "Figures"
    #: The parent's, on the new samples of an update.
    before_update: "Figures"
    #: For a head of several instruments: on those, where these figures hold the instrument out too.
    own_instruments: "Figures"
    #: With the instrument held out too, where these figures are a test set's.
    across_instruments: "Figures"
    #: With the samples that the user excluded from this set, as the saved model judges them.
    with_excluded: "Figures"


class Candidate(TypedDict):
    name: str
    score: float
    chosen: bool


class Excluded(TypedDict):
    """`answer` is the saved model's raw one. Either is None where there is none."""

    sample: str
    reason: str
    reference: str | float | None
    answer: str | float | None


class Ancestor(TypedDict, total=False):
    """A model that a head descends from, and what made the next one of it."""

    checksum: Required[str]
    change: Required[Literal["update", "bias correction", "transfer"]]
    how: Required[str]
    #: How many new samples the change was made with.
    samples: Required[int]
    #: For those that it gave a value before it saw them: its errors, and how uncertain it was of each.
    errors: list[float]
    scales: list[float]


class Provenance(TypedDict, total=False):
    nirfield: Required[str]
    #: The fields of `Recipe`.
    recipe: Required[dict[str, Any]]
    data: Required[list[str]]
    samples: Required[int]
    notes: Required[list[str]]
    #: By mode, the first and last axis point of each run of points that decide the answer.
    wavelengths: Required[dict[str, list[list[float]]]]
    leaderboard: Required[list[Candidate]]
    fingerprints: Required[list[str]]
    #: What validation held out whole, besides the sample: instrument, batch, lot, day or a named column.
    tested_across: Required[list[str]]
    excluded: list[Excluded]
    #: Their fingerprints.
    excluded_scans: list[str]
    #: The classes that were trained on spiked samples, so that a `level` marks no fraud in them.
    spiked_classes: list[str]
    #: By mode, for a method that ends in PLS.
    factors: dict[str, int]

    #: The fingerprints of the samples of each transfer or bias correction since the last fit.
    corrected_with: list[str]
    #: Oldest first, so the last is the parent.
    ancestry: list[Ancestor]
