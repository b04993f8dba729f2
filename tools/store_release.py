"""Store a project and a model of each kind, with their results: python tools/store_release.py NEW_FOLDER

Run it once for each release that changes a format. Every later release must give the same results.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from nirfield import Project, combine, connect, predict, train, transfer, update
from nirfield.measuring import Bench, ControlRun, FieldCheck, Study, run_unattended
from nirfield_drivers.formats import write_spectra
from nirfield_simulators.scenarios import SCENARIOS
from nirfield_simulators.studies import simulated_study

#: By name: the scenario, the target and the choices.
MODELS = {
    "finlda": ("milk", "label", {"method": "finlda-knn"}),
    "auto-class": ("milk", "label", {}),
    "auto-quantity": ("milk", "fat", {"unit": "%"}),
    "selection": ("milk", "fat", {"method": "mc-uve-spa-mw", "limits": (3.0, None)}),
    "local": ("milk", "fat", {"method": "local-pls"}),
    "voting": ("water", "label", {"method": "voting-knn"}),
    "mdw": ("ethanol", "ethanol", {"method": "mdw-pls"}),
}


def study(scenario, samples, seed=0):
    """On few wavelengths, to keep the files small."""
    tables = simulated_study(scenario, samples, seed=seed)
    return [replace(table, axis=table.axis[::16], values=table.values[:, ::16]) for table in tables]


def store_models(folder):
    models = {
        name: train(study(s, 90), target, **choices).model for name, (s, target, choices) in MODELS.items()
    }
    (original,) = study("milk", 20, seed=1)
    tilted = replace(original, values=original.values * (1 + original.axis / 20_000))
    models["transferred"] = transfer(models["selection"], tilted, original)
    (biased,) = study("milk", 20, seed=3)
    biased.columns["fat"] = [str(float(cell) + 0.5) for cell in biased.columns["fat"]]
    models["corrected"] = update(models["selection"], biased, bias_only=True)
    water = {"water": study("milk", ["alderlea-water100-1"])}
    models["one-class"] = train(study("milk", 90), genuine="alderlea", adulterants=water).model
    heads = [
        models["finlda"],
        (models["selection"], ["alderlea", "dunmoor"]),
        (models["local"], ["brookvale"]),
    ]
    models["combined"] = combine(heads, limits={("fat", "brookvale"): (None, 2.5)}, name="Milk")
    for name, model in models.items():
        scenario = MODELS.get(name, MODELS["selection"])[0]
        ids = [sample.id for sample in SCENARIOS[scenario].study(4)] + [SCENARIOS[scenario].counterfeits[0]]
        with (folder / f"{name}.csv").open("wb") as file:
            write_spectra([tilted] if name == "transferred" else study(scenario, ids, seed=2), file, ".csv")
        model.save(folder / f"{name}.nirmodel")
        results = [result.as_json() for result in predict(model, folder / f"{name}.csv")]
        (folder / f"{name}.json").write_text(json.dumps({"checksum": model.checksum, "results": results}))


def store_project(folder):
    with (
        Project(folder / "project.db", create=True, operator="fixture") as project,
        connect("sim:nir-m-r2", real_time=False) as connection,
    ):
        bench = Bench(project, connection)
        connection.stage.present_empty()
        for sample in (f"{brand}-{number}" for number in range(5) for brand in ("alderlea", "brookvale")):
            run_unattended(Study(bench, sample, label=sample.split("-")[0]))
        project.samples.correct("alderlea-0", "fat", "3.5")
        project.samples.correct("alderlea-0", "fat", "3.6", reason="typing error")
        model = train(project.tables(), "label", method="lda-knn").model
        project.checks.change_notes(place="Dock 2", lot="L7")
        run_unattended(FieldCheck(bench, "Süd 3", model, model_name="brand.nirmodel", claim="alderlea"))
        project.checks.confirm({1: "alderlea"}, reason="the lab agrees")
        run_unattended(ControlRun(bench))
        project.scans.exclude(5, "a fingerprint on the window")
        with (folder / "project.csv").open("wb") as file:
            write_spectra(project.tables(), file, ".csv")
        (folder / "project.json").write_text(
            json.dumps([result.as_row() for result in project.results.all()])
        )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    store_models(folder)
    store_project(folder)
