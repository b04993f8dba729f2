import shutil
import threading
from pathlib import Path

import pytest

from nirfield import train
from nirfield.cli import remedies as cli
from nirfield.demo import Demo, Exhibit
from nirfield.errors import SettingError
from nirfield.tui import remedies as tui
from nirfield.tui.widgets.big_letters import big_letters
from nirfield_drivers.spectrometer import Attached

HANDHELD = "sim:nir-m-r2"


@pytest.fixture
def milk(ui, made):
    return lambda **options: ui(HANDHELD, made / "milk.nirmodel", **options)


async def load(user, sample):
    await user.enter(sample, then="Present the white reference")
    await user.enter(then=f"Load {sample}")


async def test_a_first_time_user_is_led_to_a_verdict(ui, made):
    shutil.copy(made / "milk.nirmodel", ".")
    async with ui() as user:
        await user.sees("No instrument", "Ctrl+D Choose an instrument", "nirfield demo")
        await user.enter("dunmoor-901", then="Simulated NIR-M-R2")
        await user.press("enter", then="Simulated NIR-M-R2")
        assert user.app.station.session.bench is None
        await user.press("down", "enter", then="SIMULATED  NIR-M-R2")
        await user.enter(then="milk.nirmodel")
        await user.enter(then="milk  simulated  label")
        await user.enter(then="Present the white reference")
        await user.enter(then="Load dunmoor-901")
        await user.enter(then="IDENTIFIED: dunmoor-901")
        assert user.project.results.all()[-1].answer["label"] == "dunmoor"


async def test_each_verdict_is_large_and_gone_before_the_next_sample(milk):
    async with milk() as user:
        await user.press("down", then="alderlea")
        await load(user, "alderlea-901")
        await user.enter(then="✓ GENUINE: alderlea-901, claimed alderlea")
        large = big_letters("GENUINE", 76, tall=False)
        await user.sees(*large, "SIMULATED ·", "■ alderlea ■ 1 ■ 2 ■ 3")
        user.type("d")
        await user.sees("Ready")
        assert not any(text in user.screen for text in (*large, "GENUINE:", "■ 1"))
        await user.enter("unmoor-902", then="Load dunmoor-902")
        await user.enter(then="Matches dunmoor, not the claimed alderlea")
        await user.enter("watered-alderlea-903", then="Load watered")
        await user.enter(then="✗ UNKNOWN: watered-alderlea-903")
        await user.sees("✓ GENUINE", "✗ MISMATCH")
        await user.sees("Differs most from alderlea at", "Difference")
        await user.press("ctrl+b", then="Absorbance")
        await user.press("ctrl+l", then="claimed to be")
        await user.enter("elm", then="Ready")
        assert "elmcroft" in user.screen
        assert [result.status for result in user.project.results.all()] == ["ok", "mismatch", "unknown"]


async def test_a_barcode_or_a_second_enter_answers_no_prompt(milk):
    async with milk() as user:
        await user.enter("4006381333931\r4006381333948", then="Present the white reference")
        await user.sees("being measured")
        await user.enter("4006381333955", then="'4006381333955' was not taken")
        assert user.app.station.session.bench.references.get("") is None
        references, released = user.app.station.session.bench.references, threading.Event()
        take_step = references.take_step
        references.take_step = lambda *arguments: released.wait(30) and take_step(*arguments)
        await user.enter("\r", then="Taking the reference")
        await user.pilot.pause()
        released.set()
        await user.sees("Load 4006381333931.")
        await user.press("down", then="still being measured")
        assert user.project.scans.count() == 0
        await user.enter("4006381333931", then=": 4006381333931")
        assert [result.sample for result in user.project.results.all()] == ["4006381333931"]


async def test_a_replug_carries_on_with_the_same_triplicate(milk):
    async with milk() as user:
        await load(user, "cloverby-901")
        device = user.app.station.session.bench.spectrometer
        scan = device.scan

        def unplugged_in_the_second(request):
            if request.replicate == 2:
                user.simulation.faults.force("unplug")
            return scan(request)

        device.scan = unplugged_in_the_second
        await user.enter(then="Load cloverby-901, for scan 2 of 3")
        await user.enter(then="IDENTIFIED")
        assert user.simulation.faults.struck["unplug"] == 1
        assert user.project.checks.all()[0].scan_ids == (1, 2, 3)


async def test_a_sample_that_is_given_up_is_offered_again(milk):
    async with milk() as user:
        await load(user, "cloverby-901")
        user.simulation.stage.present_empty()
        await user.enter(then="no bands")
        await user.press("ctrl+s", then="? MEASURE AGAIN: cloverby-901")
        await user.enter(then="Load cloverby-901")
        await user.enter(then="IDENTIFIED")


async def test_after_a_failed_instrument_check_a_verdict_needs_an_override(milk):
    async with milk() as user:
        await user.press("f6", then="Max noise")
        user.app.screen.query_one("#noise").value = "0.000001"
        await user.enter(then="Present the white reference")
        await user.enter(then="Load control")
        await user.enter(then="FAIL")
        await user.press("f2", then="instrument check failed")
        await user.enter("cloverby-901", then="Ctrl+K override, on record")
        await user.press("enter", "ctrl+k", then=["Load cloverby-901", "overridden"])
        await user.enter(then="IDENTIFIED")
        assert user.project.checks.all()[0].instrument_state.override


async def test_keys_work_during_a_scan_and_escape_ends_it(milk):
    async with milk() as user:
        await load(user, "cloverby-901")
        user.app.station._scan_s = 60
        await user.enter(then="scanning")
        await user.press("f3", then="Order by")
        await user.enter(then="on another screen")
        await user.press("f2", "escape", then=["Stopped at cloverby-901", "Ready"])
        assert not user.project.results.all()


async def test_a_quantity_shows_its_interval_and_each_cuvette(ui, made):
    async with ui("sim:nirquest", made / "ethanol.nirmodel") as user:
        await user.enter("ethanol-20", then="Insert the 1 mm cuvette empty")
        for text in ("Block", "Load ethanol-20 in the 1 mm", "Insert the 4 mm", "Block", "in the 4 mm"):
            await user.enter(then=text)
        await user.enter(then="✗ FAIL: ethanol-20")
        await user.sees("% (95 %: ", "Outside the specification", "1mm: ", "4mm: ", "weight 0.")
        assert user.project.results.all()[0].answer["value"] == pytest.approx(20, abs=1)


async def test_a_voting_model_asks_for_its_cuvettes_and_shows_each_vote(ui, study):
    model = train(study("water", 54), "label", method="voting-knn", effort="quick").model
    model.save("water.nirmodel")
    async with ui("sim:xds", Path("water.nirmodel"), size=(120, 40)) as user:
        user.type("arden-901")
        for needed in model.inputs:
            await user.enter(then=f"Load arden-901 in the {needed.name.removesuffix('mm')} mm cuvette")
        await user.enter(then="SIMULATED ·")
        modes = user.project.results.all()[0].answer["modes"]
        assert list(modes) == [needed.name for needed in model.inputs]
        votes = [f"{mode} votes {vote}" for mode in modes for vote in modes[mode]["votes"].values()]
        assert len(votes) > 1
        await user.sees(*votes)


async def test_what_cannot_be_used_gets_a_message(ui, made):
    Path("torn.nirmodel").write_bytes(b"PK")
    async with ui("nowhere", made / "ethanol.nirmodel") as user:
        await user.sees("is not an instrument's address")
        await user.press("ctrl+d", then="Simulated XDS")
        await user.enter(HANDHELD, then="SIMULATED")
        await user.enter("a", then="has no cuvette holder")
        await user.press("ctrl+o", then="torn.nirmodel")
        await user.enter("missing.nirmodel", then="missing.nirmodel")
        await user.sees("ethanol in 1mm, 4mm")


async def test_an_instrument_is_found_when_it_is_plugged_in(ui, monkeypatch):
    attached = [Attached("nirscan:usb", "NIR-M-R2", "No permission.")]
    monkeypatch.setattr("nirfield.measuring.session.find_attached", lambda: attached)
    async with ui() as user:
        await user.sees("what is wrong with: NIR-M-R2")
        attached[0] = Attached(HANDHELD, "NIR-M-R2")
        await user.sees("NIR-M-R2 SIM0001")


async def test_the_warm_up_counts_down_and_a_skip_is_recorded(milk):
    async with milk(scan_s=None) as user:
        await user.enter("a", then="Warming up")
        await user.press("ctrl+s", then=["warm-up skipped", "Present the white reference"])
        assert user.project.journal.last("warm-up skipped")


async def test_the_reference_can_be_renewed_or_the_factory_s_chosen(milk):
    async with milk() as user:
        await load(user, "a")
        await user.press("escape", then="Ready")
        await user.press("ctrl+r", "enter", then="new reference")
        await user.enter("b", then="Present the white reference")
        await user.press("escape", then="Ready")
        await user.press("ctrl+r", "down", "enter", then="factory reference")
        await user.enter("c", then="not the factory one. Choose that one with")


async def test_the_demo_is_one_key_from_a_verdict_and_changes_its_simulator(ui, made):
    milk = Exhibit("Brands", made / "milk.nirmodel", HANDHELD, (("alderlea-901", "alderlea"), ("b", None)))
    spirit = Exhibit("Spirit", made / "ethanol.nirmodel", "sim:nirquest", (("ethanol-12.5", None),))
    async with ui(demo=Demo(Path("nirfield.db"), (milk, spirit))) as user:
        await user.enter(then="GENUINE: alderlea-901")
        await user.sees("Enter: b")
        await user.press("ctrl+o", "down", "enter", then=["NIRQuest", "Enter checks ethanol-12.5"])
        assert "GENUINE:" not in user.screen
        await user.enter(then="in the 4 mm cuvette")
        await user.enter(then="PASS: ethanol-12.5")


async def test_the_demo_builds_a_model_when_it_is_first_chosen(ui, made):
    milk = Exhibit("Brands", made / "milk.nirmodel", HANDHELD, ())
    spirit = Exhibit("Spirit", Path("ethanol.nirmodel"), "sim:nirquest", (("ethanol-12.5", None),))
    async with ui(demo=Demo(Path("nirfield.db"), (milk, spirit))) as user:
        await user.press("ctrl+o", "down", "enter", then=["NIRQuest", "Enter checks ethanol-12.5"])
        assert "Building" not in user.screen


async def test_typing_narrows_a_list_and_enter_takes_the_match(ui):
    async with ui() as user:
        await user.press("ctrl+d", then="Simulated XDS")
        await user.enter("xds", then="XDS SIM0001")


def test_each_front_words_its_own_remedies():
    assert {*cli.REMEDIES, *tui.REMEDIES} >= set(SettingError.__subclasses__())
    assert not any("--" in remedy for remedy in tui.REMEDIES.values())
