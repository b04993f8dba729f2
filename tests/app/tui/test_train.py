import threading
from importlib import import_module
from itertools import count
from pathlib import Path

import pytest

from nirfield_models.progress import track

pytestmark = pytest.mark.usefixtures("milk_project")


async def test_a_new_model_is_saved_beside_the_old_and_used_at_once(ui):
    Path("nirfield-label.nirmodel").write_text("someone's")
    async with ui("sim:nir-m-r2") as user:
        await user.press("f5", then="◂ label ▸")
        await user.press(
            "tab", "right", "enter", then=["Saved nirfield-label-2.nirmodel", "Confusion matrix"]
        )
        await user.sees("Accuracy", "Trained on simulated data", "1 alderlea  10")
        await user.press("ctrl+u", then=["nirfield-label-2", "Ready"])
        await user.press("ctrl+r", "enter", then="new reference")
        await user.enter("dunmoor-901", then="white reference")
        await user.enter(then="Load")
        await user.enter(then="IDENTIFIED")
    assert Path("nirfield-label.nirmodel").read_text() == "someone's"


async def test_a_quantity_gets_a_leaderboard_a_plot_and_a_report(ui):
    async with ui(size=(120, 40)) as user:
        await user.press("f5", then="◂ label ▸")
        await user.press(
            "right", "tab", "tab", "left", "tab", "tab", "3", "enter", then="not a pair of limits"
        )
        await user.press("colon", "enter", then=["RMSEP", "Leaderboard", "Predicted against reference", "•"])
        await user.sees("at least 3")
        await user.press("ctrl+r", then="Saved nirfield-fat.html")
    assert "RMSEP" in Path("nirfield-fat.html").read_text("utf-8")


@pytest.mark.parametrize("key", ["escape", "ctrl+q"])
async def test_a_training_shows_progress_and_stops(ui, monkeypatch, key):
    ended = threading.Event()

    def endless(*_, **__):
        try:
            for _ in track(count(), 10**6, "Trying everything"):
                ended.wait(0.01)
        finally:
            ended.set()

    monkeypatch.setattr(import_module("nirfield.modelling.train"), "train", endless)
    async with ui() as user:
        await user.press("f5", then="◂ label ▸")
        await user.enter(then="Trying everything")
        await user.press(key, then="Stopped. Nothing was saved." * (key == "escape"))
    assert ended.wait(30)
    assert not list(Path().glob("*.nirmodel"))
