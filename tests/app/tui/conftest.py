import asyncio
import shutil
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
from textual import events

from nirfield import Project, connect, train
from nirfield.measuring import Bench, Study, run_unattended
from nirfield.tui import station
from nirfield.tui.app import NirfieldApp
from nirfield.tui.model_files import ModelFile
from nirfield_simulators.scenarios import SCENARIOS


class User:
    """Presses keys, and knows only what the screen shows."""

    def __init__(self, app, pilot):
        self.app, self.pilot, self.project = app, pilot, app.project

    @property
    def simulation(self):
        return self.app.station.session.bench.connection.simulation

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def type(self, text):
        """Without a pause, as a barcode reader does."""
        for character in text:
            key = {"\r": "enter", "\t": "tab", " ": "space", "\b": "backspace", "\x01": "home"}.get(
                character, character
            )
            self.app.post_message(events.Key(key, character))

    async def press(self, *keys, then=()):
        for key in keys:
            await self.pilot.press(key)
        await self.sees(*[then] if isinstance(then, str) else then)

    async def enter(self, text="", *, then):
        self.type(text + "\r")
        await self.sees(then)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.02)


@pytest.fixture
def ui(tmp_path, monkeypatch):
    """Opens the UI in an empty folder, with no instrument attached and on simulators that do not wait."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(station, "IDLE_S", 0.05)
    monkeypatch.setattr("nirfield.measuring.session.find_attached", list)
    monkeypatch.setattr("nirfield.instruments.find_attached", list)
    monkeypatch.setattr("nirfield.instruments.serial_ports", list)

    @asynccontextmanager
    async def opened(device=None, model=None, *, demo=None, size=(80, 24), scan_s=0, trace=None):
        with (
            Project("nirfield.db", create=True, operator="tester") as project,
            closing(station.Station(project, trace, simulated_scan_s=scan_s)) as instrument,
        ):
            app = NirfieldApp(
                instrument,
                device,
                ModelFile.open(*model if isinstance(model, list) else [model]) if model else None,
                demo,
            )
            async with app.run_test(size=size) as pilot:
                user = User(app, pilot)
                await user.sees("SIMULATED" if demo or str(device).startswith("sim:") else "Model")
                yield user

    return opened


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A folder with studies measured on the simulators, and a model of each."""
    folder = tmp_path_factory.mktemp("made")
    for name, device, count, target, choices in (
        ("milk", "sim:nir-m-r2", 50, "label", {"method": "finlda-knn"}),
        ("ethanol", "sim:nirquest", 24, "ethanol", {"method": "mdw-pls", "unit": "%", "limits": (10, 15)}),
    ):
        scenario = SCENARIOS[name]
        with Project(folder / f"{name}.db", create=True) as project, connect(device, real_time=False) as unit:
            bench = Bench(project, unit)
            for sample in scenario.study(count):
                run_unattended(Study(bench, sample.id, label=sample.label, modes=scenario.modes[:2]))
                for quantity, value in sample.values.items():
                    project.samples.correct(sample.id, quantity, str(value))
        train(folder / f"{name}.db", target, **choices).model.save(folder / f"{name}.nirmodel")
    for target in ("fat", "protein"):
        train(folder / "milk.db", target, method="pls", unit="%").model.save(folder / f"{target}.nirmodel")
    return folder


@pytest.fixture
def milk_project(ui, made):
    shutil.copy(made / "milk.db", Path("nirfield.db"))
