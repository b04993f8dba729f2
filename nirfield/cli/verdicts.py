"""Results on standard output, and the exit code that goes with them."""

import json
from collections.abc import Sequence
from typing import NoReturn

import click

from nirfield.text import printable
from nirfield.verdicts import answer, exit_code, headline, mode_lines
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import Result

_COLOURS = {"ok": "green", "mismatch": "red", "out_of_spec": "red", "unknown": "red"}


def print_results(results: Sequence[Result]) -> None:
    results = list(results)
    samples = [printable(result.sample) for result in results]
    width = max(map(len, samples), default=0)
    lines = []
    for sample, result in zip(samples, results, strict=True):
        verdict = f"{headline(result):<15}"
        verdict = click.style(verdict, fg=_COLOURS.get(result.status, "yellow"), bold=True)
        value = answer(result) if result.kind == "quantity" else ""
        text = "  ".join(filter(None, [value, result.reason, "[simulated]" if result.simulated else ""]))
        lines.append(f"{sample:<{width}}  {verdict} {printable(text)}")
        lines += [f"{'':<{width}}    {printable(line)}" for line in mode_lines(result)]
    click.echo("\n".join(lines))


def finish_with_results(
    results: Sequence[Result], model: Model, claim: str | None, as_json: bool
) -> NoReturn:
    """Print the results, as text or as one JSON array, and exit with their code."""
    results = list(results)
    if as_json:
        click.echo("[\n" + ",\n".join(json.dumps(result.as_json()) for result in results) + "\n]")
    else:
        print_results(results)
    checking = any(result.claim for result in results) or bool(model.specification)
    raise click.exceptions.Exit(exit_code((result.status for result in results), checking))
