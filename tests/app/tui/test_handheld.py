from nirfield_drivers.spectrometer import Attached


async def test_an_instrument_is_found_by_bluetooth_and_its_button_answers(ui, monkeypatch):
    searches, bells = [[], [Attached("sim:nir-m-r2?transport=ble", "NIR-M-R2 in range")]], []
    monkeypatch.setattr("nirfield.tui.screens.page.in_range", lambda: searches.pop(0))
    async with ui() as user:
        user.app.bell = lambda: bells.append(1)
        await user.press("f3", "ctrl+d", then="Search by Bluetooth")
        assert len(searches) == 2
        await user.enter("blue", then="Bluetooth found no instrument")
        await user.press("ctrl+d", then="Search by Bluetooth")
        await user.enter("blue", then="NIR-M-R2 in range")
        await user.press("down", "enter", then="SIMULATED")
        await user.enter("m1", then="Present the white reference")
        await user.press("ctrl+g", then=["button on", "Button or Enter take the reference"])
        for shown in ("Load m1", "3 of 3 scans are saved"):
            with user.app.station.session.bench.lock:
                user.simulation.press_button()
            await user.sees(shown)
        await user.until(lambda: len(bells) == 2)


async def test_an_instrument_without_a_button_says_so(ui):
    async with ui("sim:nirquest") as user:
        await user.press("ctrl+g", then="not by a button")
