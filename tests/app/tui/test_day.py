"""An inspector's day, and files going in and out, without a shell."""

import csv
from pathlib import Path

import pytest


async def through_the_palette(user, words, *, then):
    await user.press("ctrl+p", then="Search for commands")
    user.type(words)
    await user.until(lambda: "Go to Bench" not in user.screen and user.screen.count(words) == 2)
    await user.press("enter", then=then)


async def check(user, sample, verdict):
    user.type(f"{sample}\r")
    await user.sees("Load")
    await user.enter(then=verdict)


async def test_a_day_from_the_instrument_check_to_the_report(ui, made):
    async with ui("sim:nir-m-r2", made / "milk.nirmodel") as user:
        await user.sees("has not been done today")
        await user.press("f6", "enter", then="white")
        await user.enter(then="Load")
        await user.enter(then="PASS")
        await user.press("f2", then="Ready")
        await user.until(lambda: "has not been done today" not in user.screen)

        await user.press("ctrl+t", then="until you change them")
        await user.enter("Depot\tL7", then="Depot, lot L7")
        await user.press("down")
        await check(user, "alderlea-901", "GENUINE")
        await check(user, "dunmoor-902", "MISMATCH")

        await user.press("f7", then=["2 verdicts", "▸", "Notes: Depot, lot L7", "PASS: noise"])
        await user.press("ctrl+y", then="dunmoor-902 really is")
        await user.enter("dunm", then="Confirm dunmoor-902 as dunmoor")
        await user.enter("lab report 12", then="confirmed as dunmoor")
        assert [check.confirmed for check in user.project.checks.all()] == [{}, {"label": "dunmoor"}]

        await through_the_palette(user, "Write the report", then="One HTML file")
        await user.enter(then="2 checks.")
        assert "Reviewed by" in next(Path().glob("checks-*.html")).read_text("utf-8")

        await user.press("tab", "tab", "right", then="1 verdict ")
        for outcome in ("Wrote lims.csv: 1 check.", "lims.csv exists"):
            await user.press("ctrl+s", then="One row a check")
            await user.enter(then="End the name")
            await user.enter("lims.csv", then=outcome)
        (row,) = csv.DictReader(Path("lims.csv").read_text("utf-8").splitlines())
        assert (row["sample"], row["lot"], row["instrument_check"]) == ("dunmoor-902", "L7", "passed")


async def test_a_mistyped_day_is_a_message(ui):
    async with ui() as user:
        await user.press("f7", then="0 verdicts")
        await user.enter("4.1.", then="'4.1.' is not a day")


def write_spectra(name, level):
    axis = range(1100, 1140, 2)
    cells = ",".join(str(level + nm / 1e4) for nm in axis)
    Path(name).write_text(f"sample,fat,{','.join(map(str, axis))}\ntruck,3.5,{cells}\n")


@pytest.mark.parametrize(("screen", "shown"), [("f3", "Ctrl+O Import"), ("f4", "None. Measure on F3")])
async def test_an_import_shows_what_it_understood_before_it_stores_anything(ui, screen, shown):
    async with ui() as user:
        write_spectra("mon.csv", 0.1)
        write_spectra("tue.csv", 0.2)
        await user.press(screen, then=shown)
        await user.press("ctrl+o", then="mon.csv")
        await user.enter("mon", then="20 points from 1100 to 1138")
        assert user.project.scans.count() == 0
        await user.enter(then="Added 1 scan, 1 label or value.")

        await user.press("ctrl+o", then="tue.csv")
        await user.enter("tue", then="other scans of truck")
        user.type("\t  \r\t")
        await user.sees("truck (2)")
        assert user.project.scans.count() == 1
        await user.enter(then="Added 1 scan")
        await user.press("f4", "ctrl+s", then="spectra.csv")
        await user.enter(then="2 spectra of known samples")
