"""What the board and the lists say of prompts and models."""

from datetime import datetime

from rich.text import Text

from nirfield.measuring import Answer, Prompt
from nirfield.tui.model_files import ModelFile
from nirfield.tui.state import State
from nirfield.tui.style import ACCENT, BAD, DOUBT, FAINT, GOOD, keys, paragraphs, plain
from nirfield.tui.widgets.board import Card

_KEYS: dict[Answer, str] = {"go": "Enter", "keep": "Ctrl+K", "skip": "Ctrl+S"}
_MOST_DOTS = 15
_BAR_WIDTH = 30

NO_INSTRUMENT = Card(
    title="No instrument",
    lines=(
        Text("Plug in a spectrometer, and it is found by itself.", "bold"),
        keys(("Ctrl+D", "chooses a serial port, an export folder or a simulator.")),
    ),
)


def welcome_card(has_instrument: bool, has_model: bool) -> Card:
    steps = (
        (has_instrument, "Ctrl+D", "Choose an instrument or a simulator. One on USB is found."),
        (has_model, "Ctrl+O", "Open a model. To build one, measure (F3) and train (F5)."),
        (False, "Enter ", "Type or scan a sample's id, and read the verdict."),
    )
    lines = [
        Text.assemble(("✓" if done else str(number), GOOD if done else "bold"), "  ", keys((name, does)))
        for number, (done, name, does) in enumerate(steps, 1)
    ]
    tour = Text.assemble(("To see it all on simulators first, quit and run ", FAINT), "nirfield demo")
    return Card(title="To check a sample", lines=(Text("\n", justify="left").join(lines), Text(), tour))


def model_line(chosen: ModelFile | None) -> Text:
    if chosen is None:
        return Text("none", FAINT)
    model = chosen.model
    cuvettes = ", ".join(mode.name for mode in model.inputs)
    return Text("  ").join(
        filter(
            None,
            [
                plain(chosen.title, "bold"),
                Text("OF NO USE" * (not model.useful), f"bold {BAD}"),
                Text("simulated" * model.simulated, DOUBT),
                plain(f"{', '.join(model.targets)}{f' in {cuvettes}' * bool(cuvettes)}", FAINT),
            ],
        )
    )


def when_cell(time: datetime, simulated: bool) -> Text:
    """The hour today, and the date before."""
    time = time.astimezone()
    when = f"{time:%H:%M}" if time.date() == datetime.now().astimezone().date() else f"{time:%Y-%m-%d}"
    return Text.assemble((when, FAINT), (" sim" * simulated, DOUBT))


def offered(prompt: Prompt) -> list[Answer]:
    """The station itself goes on with what needs no operator."""
    by_itself = prompt.automatic or prompt.kind == "reconnect"
    return [answer for answer in prompt.choices if not (by_itself and answer == "go")]


def prompt_card(state: State, prompt: Prompt) -> Card:
    text, trouble = (
        prompt.text,
        prompt.kind in ("retake", "name", "reconnect", "failed check") and not state.busy,
    )
    answers = [] if state.busy else [(_KEYS[answer], prompt.choices[answer]) for answer in offered(prompt)]
    if answers and prompt.by_button:
        answers[0] = ("Button or Enter", answers[0][1])
    if state.busy and prompt.kind == "reference":
        text = "Taking the reference …"
    elif state.busy or prompt.kind == "scan":
        elsewhere = state.readout and state.readout.started_elsewhere
        text = text if prompt.kind == "scan" else f"{state.sample}: scanning …"
        text += " Start the scan in the instrument's software." if elsewhere else ""
    elif prompt.kind == "failed check":
        text += "\nTo check it again, press Esc and then F6."
    elif prompt.kind == "reconnect":
        text += "\nThis sample carries on as soon as the instrument is back."
    return Card(
        title=state.sample,
        tone="doubt" if trouble else "asking",
        lines=(paragraphs(text, "bold"), _progress(*state.progress), keys(*answers, ("Esc", "stop"))),
    )


def progress_line(share: float, words: str) -> Text:
    filled = int(_BAR_WIDTH * share)
    return Text.assemble(("█" * filled, ACCENT), ("░" * (_BAR_WIDTH - filled), FAINT), f" {words}")


def _progress(done: int, wanted: int) -> Text:
    words = f"{done} of {wanted} scans"
    if wanted > _MOST_DOTS:
        return progress_line(done / wanted, words)
    return Text.assemble(("● " * done, ACCENT), ("○ " * (wanted - done), FAINT), f" {words}")
