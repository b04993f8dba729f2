"""Results on standard output, and the exit code that goes with them."""

import json
from collections.abc import Iterator, Sequence
from typing import NoReturn

import click

from nirfield.text import printable
from nirfield.wording.verdicts import answer, by_sample, evidence_lines, exit_code, headline, mode_lines
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.results import UNDECIDED, Result, overall


def print_results(results: Sequence[Result]) -> None:
    results = list(results)
    width = max((len(printable(result.sample)) for result in results), default=0)
    targets = {printable(result.target) for result in results}
    target_width = max(map(len, targets)) if len(targets) > 1 else 0
    samples = by_sample(results)
    click.echo(
        "\n".join(line for own in samples for line in _lines(own, width, target_width, len(samples) == 1))
    )


def _lines(results: Sequence[Result], width: int, target_width: int, alone: bool) -> Iterator[str]:
    """One line; or, for a model of several targets, the overall verdict and then a line for each."""
    sample = f"{printable(results[0].sample):<{width}}"
    marks = "  [final: two portions]" * results[0].final + "  [simulated]" * results[0].simulated
    if target_width:
        names = ", ".join(result.label for result in results if result.label)
        yield f"{sample}  {_verdict(overall(results))} {printable(names)}{marks}".rstrip()
    for result in results:
        start = f"{'':<{width}}    {printable(result.target):<{target_width}}" if target_width else sample
        text = "  ".join(filter(None, [answer(result) if result.kind == "quantity" else "", result.reason]))
        yield f"{start}  {_verdict(result)} {printable(text)}{marks * (not target_width)}"
        # Beside a whole table of passes, what they rule out would be the same line over and over.
        evidence = evidence_lines(result) if alone or result.status != "ok" else []
        yield from (f"{'':<{len(start)}}    {printable(line)}" for line in evidence + mode_lines(result))


def _verdict(result: Result) -> str:
    colour = "green" if result.status == "ok" else "yellow" if result.status in UNDECIDED else "red"
    return click.style(f"{headline(result):<15}", fg=colour, bold=True)


def finish_with_results(results: Sequence[Result], model: Model, as_json: bool) -> NoReturn:
    """Print the results, as text or as one JSON array, and exit with their code."""
    results = list(results)
    if as_json:
        click.echo("[\n" + ",\n".join(json.dumps(result.as_json()) for result in results) + "\n]")
    else:
        print_results(results)
    raise click.exceptions.Exit(exit_code(results, model.is_test))
