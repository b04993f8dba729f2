"""What every screen has: the tabs, the instrument's status, a line for messages, and the keys."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO, ClassVar, TypeVar, cast

from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Static

from nirfield.errors import NirfieldError
from nirfield.instruments import choices, in_range
from nirfield.tui.dialogs.dialog import FOCUS_KEYS, Dialog
from nirfield.tui.dialogs.form import Form
from nirfield.tui.dialogs.help import Help
from nirfield.tui.dialogs.picker import Choice, Picker
from nirfield.tui.job import Job
from nirfield.tui.model_files import entries_near, unused_path
from nirfield.tui.shared import Shared
from nirfield.tui.state import State
from nirfield.tui.style import paragraphs
from nirfield.tui.widgets.key_bar import KeyBar
from nirfield.tui.widgets.status_bar import StatusBar
from nirfield.tui.widgets.tab_bar import TABS, TabBar
from nirfield_drivers.spectrometer import Attached
from nirfield_models.files import atomic_write

T = TypeVar("T")

_NOT_IN_PALETTE = ("up", "down", "pageup", "pagedown", "ctrl+p")
_SEARCH_BLUETOOTH = Attached("bluetooth", "Search by Bluetooth")


def key(name: str, action: str, caption: str, does: str) -> Binding:
    """A key that works wherever the focus is. A `caption` puts it in the key bar; F1 says what it `does`."""
    return Binding(name, action, caption, show=bool(caption), priority=True, tooltip=does)


class Page(Screen[None]):
    #: The start of the screen's help.
    ABOUT: ClassVar[str]
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+n", "next_screen", "", "Go to the next screen"),
        key("ctrl+p", "app.command_palette", "", "List every action, to choose one by name"),
        key("ctrl+q", "app.quit", "", "Quit. Everything measured is saved already"),
        key("f1", "help", "", "Help: what this screen and its keys do"),
        key("ctrl+d", "pick_instrument", "", "Choose the instrument"),
        key("ctrl+o", "import", "", "Import spectra, a sample list, lab values or a project"),
        *(key(tab.key, f"app.switch_screen('{tab.screen}')", "", f"Go to {tab.title}") for tab in TABS),
        *FOCUS_KEYS,
    ]

    def __init__(self) -> None:
        # In the size of the screen before, or the first frame would be styled and drawn twice.
        super().__init__(classes=" ".join(self.app.screen.classes & {"-narrow", "-wide", "-short", "-tall"}))
        self._tab = type(self).__name__.removesuffix("Screen").lower()
        self._status, self._notice = StatusBar(), Static(id="notice")

    @property
    def shared(self) -> Shared:
        return cast(Shared, self.app)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield TabBar(self._tab)
        yield self._status
        yield from self.body()
        yield self._notice
        yield KeyBar([(name, each.description) for name, each in self._keys() if each.show])

    def on_mount(self) -> None:
        self.watch(self.app, "state", self.show_state)

    def show_state(self, state: State) -> None:
        if state.readout and not self._status.state.readout:
            self.tell()
        self._status.state = state

    def reload(self) -> None:
        """The project has changed."""

    def commands(self) -> Iterator[SystemCommand]:
        """Whatever a key does here, since terminals and editors keep some keys for themselves."""
        listed = [
            (name, each) for name, each in self._keys() if each.tooltip and each.key not in _NOT_IN_PALETTE
        ]
        for name, each in listed:
            yield SystemCommand(each.tooltip, name, partial(self.run_action, each.action))

    def tell(self, text: str = "", *, problem: bool = False) -> None:
        """The message stays until the next thing is done."""
        if text or self._notice.display:
            self._notice.update(paragraphs(text))
            self._notice.set_class(problem, "problem").display = bool(text)

    def complain(self, text: str) -> None:
        self.tell(text, problem=True)

    def background(
        self,
        work: Callable[[], T],
        then: Callable[[T], object],
        latest_of: str = "",
        *,
        after_s: float = 0,
        otherwise: Callable[[], None] = lambda: None,
    ) -> None:
        """`work` in a thread and `then` here. Of the jobs with one `latest_of`, only the last is heard."""

        async def job() -> None:
            await asyncio.sleep(after_s)
            try:
                outcome = await asyncio.to_thread(work)
            except Exception as error:
                otherwise()
                self.app.post_message(self.shared.Failed(error))
            else:
                then(outcome)

        self.run_worker(job, group=latest_of or "default", exclusive=bool(latest_of))  # type: ignore[arg-type]

    def choose(self, dialog: Dialog[T], then: Callable[[T], object]) -> None:
        """`then` gets the answer, unless the dialog is left with Esc."""

        def answered(answer: T | None) -> None:
            if answer is not None:
                then(answer)

        if self.is_active:
            self.app.push_screen(dialog, answered)

    def change(self, form: Form, write: Callable[[list[str]], object]) -> None:
        """Ask, `write` the answers to the project, and show it anew."""
        self.tell()
        self.choose(form, lambda given: self.background(partial(write, given), lambda _: self.reload()))

    def save(
        self, title: str, note: str, name: str, suffixes: Sequence[str], write: Callable[[BinaryIO, str], str]
    ) -> None:
        """Ask for a new file's name. `write` gets the file and its suffix, and says what it wrote."""

        def written(path: Path) -> str:
            if path.suffix.lower() not in suffixes:
                raise NirfieldError(f"Nothing was written. End the name in one of {', '.join(suffixes)}.")
            if path.exists():
                raise NirfieldError(f"Nothing was written: {path} exists. Choose another name.")
            with atomic_write(path) as file:
                return f"Wrote {path}: {write(file, path.suffix.lower())}."

        form = Form(
            title, note, {"File": str(unused_path(self.shared.project.path.parent, name, suffixes[0]))}
        )
        self.choose(form, lambda given: self._with_progress(partial(written, Path(given[0]).expanduser())))

    def _with_progress(self, work: Callable[[], str]) -> None:
        """`work` says what it did."""

        def done(outcome: str | None) -> None:
            job.stop()
            self.tell(outcome or "")
            self.reload()

        job = Job(self, lambda doing, share: self.tell(f"{doing}: {share:.0%}"))
        self.background(partial(job.run, work), done, otherwise=job.stop)

    def free_to_change(self) -> bool:
        """Whether nothing is being measured. If something is, the user is told."""
        state = self.shared.state
        if state.measuring:
            self.complain(f"{state.sample} is still being measured. Finish it, or stop it with Esc.")
        else:
            self.tell()
        return not state.measuring

    def action_next_screen(self) -> None:
        names = [tab.screen for tab in TABS]
        self.app.switch_screen(names[(names.index(self._tab) + 1) % len(names)])

    def action_help(self) -> None:
        tabs = [tab.key for tab in TABS]
        listed = [
            (name, each.tooltip) for name, each in self._keys() if each.tooltip and each.key not in tabs
        ]
        self.app.push_screen(Help(self.ABOUT, listed))

    def action_import(self, as_list: bool = False) -> None:
        from nirfield.importing import additions
        from nirfield.tui.dialogs.import_ import ImportDialog, Store

        def store(stored: Store) -> None:
            self._with_progress(lambda: f"Added {additions(stored()) or 'nothing new'}.")

        def preview(path: str) -> None:
            self.choose(ImportDialog(project, Path(path).expanduser(), as_list), store)

        def offer(paths: list[Path]) -> None:
            listed = [Choice(str(path), str(path), "folder" * path.is_dir()) for path in paths]
            note = (
                "Spectra, a sample list, lab values or a project. You see what it holds before it is stored."
            )
            self.choose(Picker("Import", listed, own="a path", note=note), preview)

        project = self.shared.project
        if self.free_to_change():
            self.background(partial(entries_near, project.path), offer, "import")

    def action_pick_instrument(self) -> None:
        if self.free_to_change():
            self.background(lambda: [*choices(), _SEARCH_BLUETOOTH], self._offer_instruments, "instruments")

    def _offer_instruments(self, found: list[Attached]) -> None:
        listed = [
            Choice(each.address, each.description, each.problem or each.address, usable=not each.problem)
            for each in found
        ]
        picker = Picker("Instrument", listed, current="", own="an address such as xds:FOLDER or nirscan:COM3")
        self.tell(
            "" if found else "Bluetooth found no instrument. If its radio is off, hold its button for 3 s."
        )
        if found:
            self.choose(picker, self._take_instrument)

    def _take_instrument(self, address: str) -> None:
        if address == _SEARCH_BLUETOOTH.address:
            self.tell("Searching by Bluetooth …")
            self.background(in_range, self._offer_instruments, "instruments")
        else:
            self.shared.connect(address)

    def _keys(self) -> list[tuple[str, Binding]]:
        """The screen's own first."""
        bindings: dict[str, Binding] = {}
        for kind in type(self).__mro__:
            for each in vars(kind).get("BINDINGS", ()) if issubclass(kind, Page) else ():
                bindings.setdefault(each.key, each)
        names = {"escape": "Esc", "up": "↑", "down": "↓", "pageup": "PgUp", "pagedown": "PgDn"}
        return [(names.get(name, name.title()), each) for name, each in bindings.items()]
