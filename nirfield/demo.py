"""A ready project: studies measured on the simulators, and a model of each kind trained on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nirfield.instruments import connect
from nirfield.measuring import Bench, FieldCheck, Study, run_unattended
from nirfield.modelling.recipe import Recipe
from nirfield.project import Project
from nirfield_models.frozen.model import load_model
from nirfield_models.frozen.results import Result
from nirfield_models.progress import track
from nirfield_simulators.scenarios import SCENARIOS

#: A sample id, and its claim if it has one.
Trial = tuple[str, str | None]

#: By scenario: the simulator that measures it, and how many known samples.
_STUDIES = {"milk": ("nir-m-r2", 100), "water": ("xds", 108), "ethanol": ("nirquest", 40)}

#: By model name: the title, the scenario, the recipe, and samples that are worth trying.
_MODELS: dict[str, tuple[str, str, Recipe, tuple[Trial, ...]]] = {
    "milk-brand": (
        "Milk brand on the NIR-M-R2, by FiNLDA kNN",
        "milk",
        Recipe(target="label", method="finlda-knn"),
        (
            ("alderlea-901", "alderlea"),
            ("dunmoor-902", "alderlea"),
            ("watered-alderlea-903", "alderlea"),
            ("fernhill-904", "cloverby"),
        ),
    ),
    "milk-fat": (
        "Fat in milk on the NIR-M-R2, by PLS",
        "milk",
        Recipe(target="fat", method="pls", unit="%", limits=(3.0, None)),
        (("cloverby-905", None), ("brookvale-906", None), ("fernhill-907", None)),
    ),
    "water-source": (
        "Water source across cuvettes on the XDS, by voting kNN",
        "water",
        Recipe(target="label", method="voting-knn", effort="quick"),
        (("arden-901", "arden"), ("corran-902", "arden"), ("tanker-903", "arden")),
    ),
    "ethanol": (
        "Ethanol in water across cuvettes on the NIRQuest, by MDW PLS",
        "ethanol",
        Recipe(target="ethanol", method="mdw-pls", unit="% vol"),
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
        Exhibit(title, folder / f"{name}.nirmodel", _device(scenario), samples)
        for name, (title, scenario, _, samples) in _MODELS.items()
    )
    wanted = exhibits[:1] if first_only else exhibits
    for exhibit in track(wanted, len(wanted), "Building the demo"):
        build_exhibit(exhibit)
    return Demo(folder / "milk.db", exhibits)


def build_exhibit(exhibit: Exhibit) -> None:
    """Measure its study, from where that was stopped, and train its model."""
    from nirfield.modelling.train import train

    _, scenario, recipe, _ = _MODELS[exhibit.model.stem]
    study = exhibit.model.with_name(f"{scenario}.db")
    steps: list[Callable[[], object]] = [
        lambda: _measure(scenario, study),
        lambda: train(study, **vars(recipe)).model.save(exhibit.model),
    ]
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
    with Project(path, create=True) as project, connect(_device(name), real_time=False) as connection:
        project.import_data(sheets=[sheet], as_list=True)
        run_unattended(Study(Bench(project, connection), modes=scenario.modes))
