"""The measuring workflow under the command line and the terminal UI.

A front end makes a `Bench`, starts a `Run` on it (a `Study`, a `FieldCheck` or a `ControlRun`), and then,
from one thread, shows what comes next and does it when told:

    while (prompt := run.next()).kind != "done":
        run.step("go" if prompt.automatic else ask(prompt.text, prompt.choices))
"""

from nirfield.measuring.bench import Bench
from nirfield.measuring.control import ControlRun
from nirfield.measuring.cuvettes import parse_cuvettes
from nirfield.measuring.field_check import FieldCheck, field_checks
from nirfield.measuring.prompts import Answer, Prompt
from nirfield.measuring.run import Run
from nirfield.measuring.session import Session
from nirfield.measuring.study import Order, Study
from nirfield.measuring.unattended import Unattended, run_unattended

__all__ = [
    "Answer",
    "Bench",
    "ControlRun",
    "FieldCheck",
    "Order",
    "Prompt",
    "Run",
    "Session",
    "Study",
    "Unattended",
    "field_checks",
    "parse_cuvettes",
    "run_unattended",
]
