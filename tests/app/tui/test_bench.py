from pathlib import Path

from nirfield.project import ProjectError


async def test_a_list_is_imported_measured_by_cuvette_and_resumed(ui):
    Path("list.csv").write_text("sample,label\narden-1,arden\narden-2,arden\ncorran-1,corran\n")
    async with ui("sim:xds") as user:
        await user.press("f3", "ctrl+o", then="list.csv")
        await user.enter(then="Enter adds 3 samples to measure")
        await user.enter(then="list of 3 samples")
        await user.press("tab", "tab", "1", "comma", "4", "tab", "right")
        await user.enter(then="Load arden-1 (arden) in the 1 mm cuvette")
        await user.enter(then="Load corran-1 (corran) in the 1 mm cuvette")
        await user.sees("3 of 18 scans", "arden-1 1mm #3 sim", "■ 1 ■ 2 ■ 3")
    async with ui("sim:xds") as user:
        await user.press("f3", then="◂ cuvette ▸")
        await user.enter(then="Load corran-1 (corran) in the 1 mm cuvette")
        await user.sees("3 of 18 scans")


async def test_an_odd_scan_is_named_and_retaken_with_one_key(ui):
    async with ui("sim:nir-m-r2") as user:
        await user.press("f3", "tab", *"elm", "shift+tab")
        await user.enter("elmcroft-1", then="white reference")
        await user.enter(then="Load elmcroft-1 (elm)")
        user.simulation.stage.present_bubble()
        await user.enter(then="scan 1 is rejected")
        await user.sees("✗ rejected", "Ctrl+K keep it anyway")
        await user.enter(then="3 of 3 scans are saved")
        sample = user.project.samples.get("elmcroft-1")
        assert (sample.label, sample.scans, sample.excluded) == ("elm", {"": 3}, 1)
        await user.enter("elmcroft-1", then="Repeat to yes")


async def test_a_full_disk_halts_the_run_and_loses_no_scan(ui, monkeypatch):
    def full(*_, **__):
        raise ProjectError("The disk is full.")

    async with ui("sim:xds") as user:
        await user.press("f3", then="Order by")
        await user.enter("arden-1", then="Load arden-1")
        with monkeypatch.context() as patch:
            patch.setattr(user.project.scans, "add", full)
            await user.enter(then="The disk is full.")
        await user.enter(then="3 of 3 scans are saved")
        assert user.project.scans.count() == 3


async def test_an_instrument_check_is_shown_and_stored(ui):
    async with ui("sim:nir-m-r2") as user:
        await user.press("f6", "enter", then="white reference")
        await user.enter(then="Load control")
        await user.enter(then="this is the first record")
        await user.enter(then="Load control")
        user.simulation.stage.present_bubble(5)
        await user.enter(then="FAIL: NIR-M-R2 SIM0001 with control")
        await user.sees("✓ PASS", "✗ FAIL")
        assert [check.passed for check in user.project.journal.instrument_checks()] == [False, True]
        await user.press("tab", "tab", "x", "enter", then="'x' is not a limit")


async def test_a_powder_is_repacked_between_its_scans(ui):
    async with ui("sim:nir-m-r2") as user:
        await user.press("f3", then="Repack")
        await user.press("shift+tab", "right", "tab", then="◂ yes ▸")
        await user.enter("flour", then="Present the white reference")
        for text in ("Load flour", "Repack flour, for scan 2", "Repack flour, for scan 3", "3 of 3 scans"):
            await user.enter(then=text)
