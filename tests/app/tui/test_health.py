import pytest

from nirfield import Project, connect
from nirfield.measuring import Bench, FieldCheck, run_unattended
from nirfield_models.frozen.model import load_model
from nirfield_simulators.scenarios import SCENARIOS


@pytest.mark.usefixtures("milk_project")
async def test_an_alarm_leads_from_the_check_screen_to_a_corrected_model(ui, made):
    model = load_model(made / "fat.nirmodel")
    with Project("nirfield.db") as project, connect("sim:nir-m-r2", real_time=False) as unit:
        bench = Bench(project, unit)
        for sample in SCENARIOS["milk"].study(62)[50:]:
            run_unattended(FieldCheck(bench, sample.id, model, model_name="fat.nirmodel"))
            project.samples.correct(sample.id, "fat", str(sample.values["fat"] + 0.3))
    async with ui(model=made / "fat.nirmodel") as user:
        await user.sees("ALARM (F8): 'fat' no longer holds", "F1 Help")
        await user.press("f8", then=["a bias of -0.", "NIR minus lab: fat", "■ action", "n=12"])
        await user.press("ctrl+b", then="Bias: the new samples")
        await user.press("enter", then="Saved fat.nirmodel")
        await user.press("ctrl+u", then="Claim")
        await user.until(lambda: "ALARM" not in user.screen)
        await user.press("f8", then=["cannot tell", "Corrected", "Gate distance"])
    assert load_model("fat.nirmodel").head().ancestry[0]["checksum"] == model.checksum


async def test_without_a_model_it_says_how_to_open_one(ui):
    async with ui() as user:
        await user.press("f8", then="opens a model")
        await user.press("ctrl+u", then="Open a model first")
