import numpy as np
import pytest

from nirfield_drivers.table import SpectraTable


def add(project, labels):
    columns = {"sample": list(labels), "label": list(labels.values())}
    values = np.random.default_rng(0).random((len(labels), 20))
    values[:, 5:9] = np.nan
    project.import_data([SpectraTable(axis=np.linspace(900, 1700, 20), values=values, columns=columns)])


async def test_search_pages_and_overlays_every_class(ui):
    async with ui() as user:
        add(user.project, {f"s{number:03}": "old" if number < 5 else "new" for number in range(120)})
        await user.press("f4", then=["▸ s119", "1 of 120", "■ new", "■ old"])
        await user.press(*["pagedown"] * 5, then=["56 of 120", "▸ s064", "Scans of s064"])
        user.type("OLD")
        await user.sees("1 of 5", "▸ s004")
        await user.press("ctrl+b", then="─ s004 ─")
        user.type("?")
        await user.sees("No id or label matches")


@pytest.mark.usefixtures("milk_project")
async def test_a_correction_and_an_exclusion_stay_on_record(ui):
    async with ui() as user:
        await user.press("f4", then="1 of 50")
        user.type("dunmoor-003\r")
        await user.sees("Scans of dunmoor-003", "SIMULATED")
        await user.enter(then="Edit dunmoor-003")
        await user.enter(then="label of dunmoor-003")
        await user.press("x", "tab", *"typo", "enter", then=["was dunmoor", "tester typo"])
        await user.press("ctrl+x", then="Exclude a scan")
        await user.press("down", "enter", then="Exclude dunmoor-003 #2")
        await user.enter("bubble", then="✗ bubble")
        sample = user.project.samples.get("dunmoor-003")
        assert (sample.label, sample.excluded) == ("x", 1)
        await user.press("ctrl+x", then="Exclude a scan")
        await user.press("down", "enter", then="Restore dunmoor-003 #2")
        user.type("\r")
        await user.until(lambda: not user.project.samples.get("dunmoor-003").excluded)


async def test_users_text_stays_text(ui):
    async with ui(size=(120, 40)) as user:
        add(user.project, {"[bold]a[/]\x1b[2J": "[/red]\x07"})
        await user.press("f4", then=["Scans of [bold]a[/]\\x1b[2J", "■ [/red]\\x07"])
        assert user.screen.replace("\n", "").isprintable()
        await user.enter(then="Edit [bold]a[/]\\x1b[2J")
        await user.enter(then="label of [bold]a[/]\\x1b[2J")
        await user.sees("[/red]\\x07")
        assert user.screen.replace("\n", "").isprintable()


async def test_keys_in_a_burst_keep_their_order_and_barcodes_only_search(ui):
    async with ui() as user:
        add(user.project, dict.fromkeys(["ab", "abc", "x"], "old"))
        await user.press("f4", then="1 of 3")
        user.type("x\rbz\b\x01a\r")
        await user.sees("Scans of ab ", "1 of 2")
        await user.enter(then="Edit ab ")
        await user.enter(then="label of ab ")
        user.type("new\ttypo\r")
        await user.sees("was old", "tester typo")


@pytest.mark.usefixtures("milk_project")
async def test_a_first_look_goes_through_its_views_and_writes_its_report(ui, tmp_path):
    async with ui() as user:
        await user.press("f4", then="1 of 50")
        await user.press("ctrl+l", then=["Raw, 15 of 50 samples", "SIMULATED", "■ dunmoor", "Outliers"])
        await user.press("right", then="SNV, 15 of 50")
        await user.press("right", "right", "right", then="against PC 1")
        await user.press("tab", "right", then="◂ fat ▸")
        await user.until(lambda: "■ dunmoor" not in user.screen)
        await user.press("ctrl+s", then="Write the first look")
        await user.enter(then="Wrote")
        assert "PCA scores by fat" in (tmp_path / "first-look.html").read_text("utf-8")
        await user.press("escape", then="1 of 50")


async def test_a_first_look_at_an_empty_project_says_what_to_do(ui):
    async with ui() as user:
        await user.press("f4", then="Search")
        await user.press("ctrl+l", then="There are no spectra yet")
        await user.press("f2", "f4", then="Search")
