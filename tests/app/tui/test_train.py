import shutil
from pathlib import Path

import pytest

from nirfield_models.frozen.model import load_model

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
        await user.press("right", "tab", "right", then="◂ pls ▸")
        await user.press("left", "tab", "left", "tab", "tab", "3", "enter", then="not a pair of limits")
        await user.press("colon", "enter", then=["RMSECV", "Leaderboard", "Predicted vs reference", "•"])
        await user.sees("at least 3")
        await user.press("ctrl+r", then="Saved nirfield-fat.html")
    assert "RMSE" in Path("nirfield-fat.html").read_text("utf-8")


async def test_all_lab_values_are_one_model_and_each_keeps_its_own_limits(ui):
    async with ui() as user:
        await user.press("f5", then="◂ label ▸")
        await user.press("right", "tab", "right", "tab", "tab", "%", "tab", "3", "colon", then="3:")
        await user.press(*["shift+tab"] * 4, "right", then=["◂ protein ▸", "low:high"])
        await user.press("right", then="◂ all lab values ▸")
        user.type("\t\t\t\t1000:1600\tsnv\t\tDairy\tFor cartons")
        await user.enter(then="Saved Dairy.nirmodel")
        await user.press("ctrl+f", then=["▸ protein", "protein vs reference"])
    model = load_model("Dairy.nirmodel")
    assert (model.targets, model.description) == (("fat", "protein"), "For cartons")
    assert [head.judge.specification() for head in model.heads] == ["at least 3 %", ""]
    assert all(head.inputs[0].axis[0] >= 1000 for head in model.heads)
    assert all(head.provenance["recipe"]["preprocess"] == "snv" for head in model.heads)


async def test_an_outlier_is_excluded_only_with_a_reason(ui):
    async with ui() as user:
        user.project.samples.correct("alderlea-003", "fat", "2.1", reason="misread")
        await user.press("f5", then="◂ label ▸")
        await user.press("ctrl+t", then="Limits")
        await user.press("left", "tab", "right", "enter", then="◂ fat ▸")
        await user.press("tab", "right", "enter", then="Ctrl+X outliers")
        await user.press("ctrl+x", then="alderlea-003: lab 2.1, model 3.")
        await user.press("right", "enter", then="Give a reason")
        await user.enter("\twrong bottle", then="Saved nirfield-fat-2.nirmodel")
    before, after = (load_model(f"nirfield-{name}.nirmodel").head() for name in ("fat", "fat-2"))
    assert after.provenance["recipe"]["exclude"] == [["alderlea-003", "wrong bottle"]]
    assert after.validation["rmsep"] < before.validation["rmsep"] / 2


async def test_saved_models_are_combined_by_class_and_validated(ui, made):
    for name in ("fat", "milk"):
        shutil.copy(made / f"{name}.nirmodel", ".")
    async with ui() as user:
        await user.press("f5", then="◂ label ▸")
        await user.press("ctrl+b", then="Only for classes")
        await user.enter("\tdunmoor, elmcroft", then="no head names classes")
        await user.press("tab", "right", "enter", then="Limits of fat")
        await user.enter("Both\t\t2:; nobody=3:", then="does not know 'nobody'")
        await user.enter("\b" * 9 + "dunmoor=3:", then="Saved Both.nirmodel")
        fat = load_model("Both.nirmodel").head("fat")
        assert fat.applies_to == ("dunmoor", "elmcroft")
        assert [fat.judge.specification(name) for name in fat.applies_to] == ["at least 3 %", "at least 2 %"]

        await user.press("ctrl+l", then="Validate: the model")
        await user.enter(then="This project")
        await user.enter(then="Both.nirmodel on nirfield.db")
        await user.sees("fat of dunmoor", "was trained on these")


@pytest.mark.parametrize("key", ["escape", "ctrl+q"])
async def test_a_training_stops_at_once(ui, key):
    async with ui() as user:
        await user.press("f5", then="◂ label ▸")
        await user.press("tab", "tab", "right", "enter", then="Esc stop")
        job = user.app.screen._job
        await user.until(lambda: job._subprocess)
        await user.press(key, then="Stopped. Nothing was saved." * (key == "escape"))
    assert job._subprocess._process.wait(30) != 0
    assert not list(Path().glob("*.nirmodel"))


async def test_a_label_becomes_the_genuine_product_and_another_its_adulterant(ui):
    async with ui("sim:nir-m-r2") as user:
        await user.press("f5", then="◂ label ▸")
        await user.press("ctrl+g", then="Genuine product and adulterants")
        await user.press(
            "right", "down", "tab", "tab", "5", "enter", then="has a level, but of no adulterant"
        )
        await user.press("backspace", "shift+tab", *"skim", "enter", then=["Saved", "False alarms"])
        await user.press("ctrl+u", then="the model's one class")
        await user.enter("alderlea-urea3-1", then="white reference")
        await user.enter(then="Load")
        await user.enter(then="UNKNOWN")
        await user.sees("Differs most from alderlea at", "Difference")
        await user.enter("alderlea-901", then="Load")
        await user.enter(then="GENUINE")
        await user.sees("or more skim")
