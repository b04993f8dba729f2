import numpy as np
import pytest
from rich.text import Text
from textual import events

from nirfield.tui.model_files import unused_path
from nirfield.tui.widgets.big_letters import big_letters
from nirfield.tui.widgets.ledger import in_columns
from nirfield.tui.widgets.plot import Curve

WORDS = (
    "GENUINE, MISMATCH, UNKNOWN, IDENTIFIED, MEASURE AGAIN, NOT TRANSFERRED, PASS -12.345, FAIL 67890, "
    "INCONCLUSIVE, ADULTERATED, BJQXYZ"
)


@pytest.mark.parametrize("words", WORDS.split(", "))
def test_every_verdict_is_large_at_80_columns(words):
    lines = big_letters(words, 76, tall=False)
    assert len(lines) == 3
    assert len(lines[0]) == len(lines[1]) == len(lines[2]) <= 76


def test_letters_grow_with_the_room_and_fall_back_to_text():
    assert big_letters("HI", 76, tall=False) == ["▄  ▄ ▄▄▄", "█▄▄█  █ ", "█  █ ▄█▄"]
    assert big_letters("T", 6, tall=True) == ["██████", *["  ██  "] * 4]
    assert big_letters("HI", 7, tall=True) == ["HI"]
    assert big_letters("1e+09", 76, tall=False) == ["1e+09"]


def test_a_column_s_heading_cannot_lead_out_of_the_folder(tmp_path):
    assert unused_path(tmp_path, "../fat (%)", ".html") == tmp_path / "fat.html"


async def test_a_plot_leaves_a_gap_where_a_scan_is_masked(ui):
    y = np.ones(100)
    y[30:70], y[0] = np.nan, np.inf
    async with ui() as user:
        user.app.screen.plot.show("Gap", [Curve(np.arange(100.0), y, "white")])
        await user.sees("Gap", "1.0")
        (line,) = [row for row in user.screen.splitlines() if any("⠁" <= cell <= "⣿" for cell in row)]
        assert len("".join(cell if "⠁" <= cell <= "⣿" else " " for cell in line).split()) == 2


async def test_pasted_control_characters_do_not_reach_the_terminal(ui):
    async with ui() as user:
        user.app.post_message(events.Paste("[b]a\x1b[2J\x07"))
        await user.sees("[b]a[2J")


async def test_every_screen_has_help_and_survives_a_tiny_terminal_without_colour(
    ui, milk_project, monkeypatch
):
    monkeypatch.setenv("NO_COLOR", "1")
    async with ui() as user:
        for _ in range(5):
            await user.press("ctrl+n", "f1", then="Help ─")
            await user.press("escape")
            await user.pilot.resize_terminal(20, 6)
            await user.pilot.resize_terminal(80, 24)
            await user.sees("Ctrl+Q Quit")


def test_a_list_shortens_the_id_and_not_the_verdict():
    (line,) = in_columns([[Text("17:14"), Text("alderlea-water12-5"), Text("? INCONCLUSIVE")]], 34, first=1)
    assert line.plain == "17:14  alder…r12-5  ? INCONCLUSIVE"


async def test_curves_that_arrive_as_a_plot_is_removed_are_dropped(ui):
    async with ui() as user:
        plot = user.app.screen.plot
        await plot.remove_children()
        plot.show("late", [Curve(np.arange(3.0), np.arange(3.0), "red")])
        assert not plot.curves
        await plot.remove()
