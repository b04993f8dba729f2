"""A ready project: studies measured on the simulators, and a model of each kind trained on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nirfield.instruments import connect
from nirfield.measuring import Bench, FieldCheck, Study, run_unattended
from nirfield.project import Project
from nirfield_models.frozen.model import load_model
from nirfield_models.frozen.results import Result
from nirfield_models.progress import track
from nirfield_simulators.scenarios import SCENARIOS

#: A sample id, and its claim if it has one.
Trial = tuple[str, str | None]

#: By scenario: the simulator that measures it, and how many known samples.
_STUDIES = {"milk": ("nir-m-r2", 100), "water": ("xds", 216), "ethanol": ("nirquest", 40)}


class _Plan(NamedTuple):
    title: str
    scenario: str
    #: For `train`.
    choices: dict[str, Any]
    #: Worth trying.
    samples: tuple[Trial, ...]
    #: For `combine`.
    limits: dict[Any, tuple[float | None, float | None]] | None = None
    #: Per cent of water in the spiked cartons that are measured for its test.
    watered: tuple[int, ...] = ()


#: By the model's file name.
_PLANS = {
    "milk": _Plan(
        "Milk brand, fat and protein on the NIR-M-R2",
        "milk",
        {
            "target": ["label", "fat", "protein"],
            "method": {"label": "finlda-knn", "": "pls"},
            "unit": {"fat": "%", "protein": "%"},
        },
        (
            ("alderlea-901", "alderlea"),
            ("dunmoor-902", "alderlea"),
            ("skimmed-alderlea-903", "alderlea"),
            ("fernhill-904", None),
            ("dunmoor-704", "dunmoor"),
            ("dunmoor-929", "dunmoor"),
        ),
        {
            ("fat", "alderlea"): (3.2, None),
            ("fat", "brookvale"): (1.1, 2.1),
            ("fat", "cloverby"): (3.8, None),
            ("fat", "dunmoor"): (3.0, None),
            ("fat", "elmcroft"): (1.9, 2.9),
        },
    ),
    "milk-brand": _Plan(
        "Milk brand on the NIR-M-R2, by FiNLDA kNN",
        "milk",
        {"target": "label", "method": "finlda-knn"},
        (("cloverby-907", None), ("watered-alderlea-908", "alderlea")),
    ),
    "milk-genuine": _Plan(
        "Genuine alderlea milk on the NIR-M-R2, with a test for added water",
        "milk",
        {"target": "label", "genuine": "alderlea"},
        (("alderlea-911", None), ("alderlea-water15-912", None), ("fernhill-913", None)),
        watered=(5, 10, 15, 20, 25) * 2,
    ),
    "milk-fat": _Plan(
        "Fat in milk on the NIR-M-R2, by PLS",
        "milk",
        {"target": "fat", "method": "pls", "unit": "%", "limits": (3.0, None)},
        (("cloverby-909", None), ("brookvale-910", None)),
    ),
    "water-source": _Plan(
        "Water source across cuvettes on the XDS, by voting kNN",
        "water",
        {"target": "label", "method": "voting-knn"},
        (("arden-901", "arden"), ("corran-902", "arden"), ("tanker-903", "arden")),
    ),
    "ethanol": _Plan(
        "Ethanol in water across cuvettes on the NIRQuest, by MDW PLS",
        "ethanol",
        {"target": "ethanol", "method": "mdw-pls", "unit": "% vol"},
        (("ethanol-12.5", None), ("sweetened-ethanol-20", None), ("ethanol-70", None)),
    ),
}


@dataclass(frozen=True)
class Exhibit:
    title: str
    model: Path
    device: str
    samples: tuple[Trial, ...]


@dataclass(frozen=True)
class Demo:
    """`project` holds the milk study and takes the checks. The other studies have projects beside it."""

    project: Path
    exhibits: tuple[Exhibit, ...]


def build_demo(folder: Path, *, first_only: bool = False) -> Demo:
    """With `first_only`, the other exhibits are left for `build_exhibit`."""
    exhibits = tuple(
        Exhibit(plan.title, folder / f"{name}.nirmodel", _device(plan.scenario), plan.samples)
        for name, plan in _PLANS.items()
    )
    wanted = exhibits[:1] if first_only else exhibits
    for exhibit in track(wanted, len(wanted), "Building the demo"):
        build_exhibit(exhibit)
    return Demo(folder / "milk.db", exhibits)


def build_exhibit(exhibit: Exhibit) -> None:
    """Measure its study, from where that was stopped, and train its model."""
    from nirfield.modelling.combine import combine
    from nirfield.modelling.train import train

    plan = _PLANS[exhibit.model.stem]
    study = exhibit.model.with_name(f"{plan.scenario}.db")

    def build() -> None:
        adulterants = {"water": _measure_watered(plan, study.with_name("watered.db"))} if plan.watered else {}
        model = train(study, description=plan.title, adulterants=adulterants, **plan.choices).model
        combine([model], limits=plan.limits).save(exhibit.model)

    steps: list[Callable[[], None]] = [lambda: _measure(plan.scenario, study), build]
    for step in track(steps, len(steps), "Building the model"):
        step()


def try_exhibits(demo: Demo) -> Iterator[tuple[Exhibit, list[Result]]]:
    """Check each exhibit's samples on its simulator, into the demo's project."""
    for exhibit in demo.exhibits:
        model = load_model(exhibit.model)
        with Project(demo.project) as project, connect(exhibit.device, real_time=False) as connection:
            bench = Bench(project, connection)
            results: list[Result] = []
            for sample, claim in exhibit.samples:
                check = FieldCheck(bench, sample, model, model_name=exhibit.model.name, claim=claim)
                run_unattended(check)
                results += check.results
        yield exhibit, results


def _device(scenario: str) -> str:
    return f"sim:{_STUDIES[scenario][0]}?scenario={scenario}"


def _measure(name: str, path: Path) -> None:
    scenario = SCENARIOS[name]
    samples = scenario.study(_STUDIES[name][1])
    sheet = {
        "sample": [sample.id for sample in samples],
        "label": [sample.label for sample in samples],
        **{value: [str(sample.values[value]) for sample in samples] for value in samples[0].values},
    }
    _measure_list(name, path, sheet)


def _measure_watered(plan: _Plan, path: Path) -> Path:
    ids = [f"{plan.choices['genuine']}-water{level}-{number}" for number, level in enumerate(plan.watered, 1)]
    _measure_list(plan.scenario, path, {"sample": ids, "level": list(map(str, plan.watered))})
    return path


def _measure_list(name: str, path: Path, sheet: dict[str, list[str]]) -> None:
    with Project(path, create=True) as project, connect(_device(name), real_time=False) as connection:
        project.import_data(sheets=[sheet], as_list=True)
        run_unattended(Study(Bench(project, connection), modes=SCENARIOS[name].modes))
