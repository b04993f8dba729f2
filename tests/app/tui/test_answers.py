"""The check screen with several answers, further portions and claims."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nirfield import combine, load_tables, train
from nirfield.data import select
from nirfield.tui.widgets.big_letters import big_letters
from nirfield_models.frozen.model import Model, load_model

HANDHELD = "sim:nir-m-r2"


@pytest.fixture
def heads(ui, made):
    """Saves a model of brand, fat and so many copies of protein. Dunmoor's fat must be 3 % or more."""

    def saved(count):
        protein = load_model(made / "protein.nirmodel").head()
        copies = Model(tuple(replace(protein, target=f"protein {n}") for n in range(count - 2)))
        parts = [made / "milk.nirmodel", made / "fat.nirmodel", copies]
        combine(parts, limits={("fat", "dunmoor"): (3, None)}).save("heads.nirmodel")
        return Path("heads.nirmodel")

    return saved


async def check(user, sample, then):
    await user.enter(sample, then="Present the white reference")
    await user.enter(then=f"Load {sample}")
    await user.enter(then=then)


async def claim(user, label):
    await user.press("ctrl+l", then="claimed to be")
    await user.enter(label, then=f"{label}  ↑")


async def test_seven_answers_and_a_further_portion_fit_the_smallest_screen(ui, heads):
    async with ui(HANDHELD, heads(7)) as user:
        await claim(user, "dunmoor")
        await check(user, "dunmoor-929", then="? INCONCLUSIVE: dunmoor-929")
        large = [line for word in ("INCONCLUSIVE", "DUNMOOR") for line in big_letters(word, 76, tall=False)]
        await user.sees(*large, "at least 3 %", "Enter measures the further portion", "Ctrl+Q Quit")
        assert user.screen.count("% (95 %: ") == 6
        await user.enter(then="Load a further portion of dunmoor-929")
        await user.enter(then="FINAL: judged on two portions")
        first, further = user.project.checks.all()
        assert (further.first_portion, len(further.scan_ids)) == (first.id, 6)
        await user.enter(then="Type or scan the sample's id first")
        await user.enter("dunmoor-929", then="which is final")


async def test_of_more_answers_than_fit_the_worst_are_shown(ui, heads):
    async with ui(HANDHELD, heads(24)) as user:
        await claim(user, "dunmoor")
        await check(user, "brookvale-901", then="✗ MISMATCH: brookvale-901")
        await user.sees("✗ FAIL", "more, on F7", "MISMATCH  brookvale", "Ctrl+Q Quit")


async def test_several_files_are_one_model_for_a_run(ui, made):
    async with ui(HANDHELD, [made / "milk.nirmodel", made / "fat.nirmodel"]) as user:
        await user.sees("milk + fat")
        await check(user, "cloverby-901", then="IDENTIFIED: cloverby-901")
        await user.sees("cloverby, fat 4.")
        (stored,) = user.project.checks.all()
        assert (stored.model_name, len(stored.scan_ids)) == ("milk.nirmodel + fat.nirmodel", 3)


async def test_a_listed_claim_comes_before_the_screen_s_unless_that_is_chosen_for_the_sample(ui, made):
    async with ui(HANDHELD, made / "milk.nirmodel") as user:
        user.project.import_data(sheets=[{"sample": ["dunmoor-901"], "claim": ["Cloverby"]}], as_list=True)
        await claim(user, "dunmoor")
        await check(user, "dunmoor-901", then="MISMATCH: dunmoor-901, claimed cloverby")
        await user.sees("cloverby  this sample's own")
        user.type("dunmoor-901")
        await claim(user, "elmcroft")
        await user.enter(then="Load dunmoor-901")
        await user.enter(then="claimed elmcroft")


async def test_the_picker_describes_models_and_the_claim_outlives_a_change(ui, made):
    shutil.copy(made / "fat.nirmodel", ".")
    combine([made / "milk.nirmodel"], name="Brands", description="Five dairies").save("b.nirmodel")
    async with ui(HANDHELD, made / "milk.nirmodel") as user:
        await claim(user, "dunmoor")
        await user.press("ctrl+o", then=["Brands  b.nirmodel · 20", "Five dairies", "% right", "fat: RMSECV"])
        await user.enter("fat.n", then="Claim     none")
        await user.press("ctrl+o", then="Five dairies")
        await user.enter("dairies", then="dunmoor  ↑")


async def test_each_cuvette_is_asked_for_once_whichever_heads_need_it(ui, made):
    (table,) = load_tables(made / "ethanol.db")
    short = train(select(table, np.array(table.columns["mode"]) == "4mm"), "ethanol", method="pls").model
    combine([Model((replace(short.head(), target="again"),)), made / "ethanol.nirmodel"]).save("two.nirmodel")
    async with ui("sim:nirquest", Path("two.nirmodel")) as user:
        user.type("ethanol-12.5")
        for path in (4, 1):
            for text in (f"Insert the {path} mm", "Block", f"Load ethanol-12.5 in the {path} mm"):
                await user.enter(then=text)
        await user.enter(then="PASS: ethanol-12.5")
        assert user.screen.count("(95 %: ") == 2
        assert user.project.scans.count() == 6


async def test_a_one_class_model_shows_its_class_as_the_claim(ui, made):
    train(made / "milk.db", "label", genuine="dunmoor").model.save("dunmoor.nirmodel")
    async with ui(HANDHELD, Path("dunmoor.nirmodel")) as user:
        await user.sees("Claim     dunmoor")
        await user.press("ctrl+o", then="genuine dunmoor: false alarms")
