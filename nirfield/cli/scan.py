from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nirfield.cli.options import (
    FILE,
    device_option,
    json_option,
    operator_option,
    project_option,
    trace_option,
)
from nirfield.text import printable

if TYPE_CHECKING:
    from nirfield.measuring import Order
    from nirfield_drivers.spectrometer import Trigger

_LIMIT = click.FloatRange(0, 10, min_open=True)


@click.command("scan")
@click.argument("sample", required=False)
@device_option
@click.option(
    "--cuvette", metavar="1,4,10", help="Path lengths in mm.  [default: the model's, or the last used]"
)
@click.option("--label", default="", metavar="LABEL", help="The sample's known class.")
@click.option(
    "--model", "models", type=FILE, multiple=True, help="Judge the sample with this model, or with several."
)
@click.option("--claim", metavar="LABEL", help="The class that the sample is said to be.")
@click.option("--place", metavar="TEXT", help="Where checks are made. Kept until changed; '' clears it.")
@click.option("--lot", metavar="TEXT", help="The checked samples' lot. Kept likewise.")
@click.option("--comment", metavar="TEXT", help="A comment on the checks. Kept likewise.")
@click.option(
    "--by",
    "order",
    type=click.Choice(["sample", "cuvette"]),
    help="The order of a sample list.  [default: the last used, or sample]",
)
@click.option(
    "--repack/--no-repack",
    default=None,
    help="For powders and grain: ask to repack between scans.  [default: the last used, or the model's]",
)
@click.option("--again", is_flag=True, help="Measure what has been measured already.")
@click.option(
    "--reference",
    type=click.Choice(["white", "new", "factory"]),
    default="white",
    help="A white reference, reused while valid; a new white one now; or the one stored in the unit.",
)
@click.option(
    "--trigger",
    type=click.Choice(["host", "button"]),
    help="With button, a press of the instrument's own button answers each prompt.  [default: host]",
)
@click.option("--skip-warm-up", is_flag=True, help="Do not wait. The project records it.")
@click.option("--check-instrument", is_flag=True, help="Check noise and drift, with SAMPLE as the control.")
@click.option("--noise-limit", type=_LIMIT, metavar="AU", help="For --check-instrument.")
@click.option("--drift-limit", type=_LIMIT, metavar="AU", help="For --check-instrument.")
@click.option("--override", metavar="REASON", help="Give verdicts in spite of a failed instrument check.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing, and stop where only a person can go on.")
@trace_option
@operator_option
@project_option
@json_option
def command(
    sample: str | None,
    device: str | None,
    cuvette: str | None,
    label: str,
    models: tuple[Path, ...],
    claim: str | None,
    place: str | None,
    lot: str | None,
    comment: str | None,
    order: "Order | None",
    repack: bool | None,
    again: bool,
    reference: str,
    trigger: "Trigger | None",
    skip_warm_up: bool,
    check_instrument: bool,
    override: str | None,
    yes: bool,
    trace: Path | None,
    operator: str | None,
    project: Path,
    as_json: bool,
    **limits: float | None,
) -> None:
    """Capture triplicates into the project and, with a model, judge them.

    Without SAMPLE, works through the imported sample list from where it was left. The exit code is 3 if a
    claim, a specification or the instrument check failed, and 4 if a sample could not be measured or judged.
    """
    from nirfield.cli import guide
    from nirfield.instruments import connect
    from nirfield.measuring import Bench, ControlRun, Study, field_checks, parse_cuvettes
    from nirfield.modelling.combine import as_one
    from nirfield.project import Project

    _check_usage(click.get_current_context().params)
    modes = None if cuvette is None else parse_cuvettes(cuvette)
    model = as_one(models) if models else None
    with (
        connect(device, real_time=False, trace=trace) as connection,
        Project(project, create=sample is not None or check_instrument, operator=operator) as store,
    ):
        bench = Bench(store, connection, factory_reference=reference == "factory")
        bench.use_trigger(trigger)
        if reference == "new":
            bench.renew_reference()
        if override:
            bench.override_failed_check(override)
        console = guide.Guide(bench, unattended=yes, skip_warm_up=skip_warm_up)
        if check_instrument:
            given = {name: limit for name, limit in limits.items() if limit is not None}
            control = ControlRun(bench, sample or "control", mode=modes[0] if modes else "", **given)
            console.check_instrument(control, as_json)
        elif model:
            checks = field_checks(
                bench,
                sample,
                model,
                " + ".join(path.name for path in models),
                claim=claim,
                label=label,
                modes=modes,
                again=again,
            )
            if notes := store.checks.change_notes(place=place, lot=lot, comment=comment):
                click.echo(printable(f"Noted with each check: {notes}."), err=True)
            console.check_samples(checks, model, as_json)
        else:
            study = Study(bench, sample, label=label, modes=modes, order=order, repack=repack, again=again)
            console.measure(study, as_json)


def _check_usage(given: dict[str, Any]) -> None:
    control = given["check_instrument"]
    noted = any(given[name] is not None for name in ("place", "lot", "comment"))
    for wrong, message in (
        (given["claim"] is not None and not given["models"], "--claim needs --model."),
        (noted and not given["models"], "--place, --lot and --comment need --model."),
        (given["override"] is not None and not given["models"], "--override needs --model."),
        (given["override"] is not None and not given["override"].strip(), "--override needs a reason."),
        (given["label"] and given["sample"] is None, "--label needs a SAMPLE; a list has its own labels."),
        (
            given["repack"] is not None and (control or given["models"]),
            "Repacking is chosen for a study. A check repacks if its model was trained so.",
        ),
        (control and (given["models"] or given["label"]), "--check-instrument takes no model or label."),
        (control and "," in (given["cuvette"] or ""), "--check-instrument takes one cuvette at a time."),
        (not control and (given["noise_limit"] or given["drift_limit"]), "Limits need --check-instrument."),
    ):
        if wrong:
            raise click.UsageError(message)
