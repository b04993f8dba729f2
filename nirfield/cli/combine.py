from pathlib import Path

import click

from nirfield.cli.options import (
    by_target,
    description_option,
    force_option,
    json_option,
    model_output_option,
    name_option,
)
from nirfield.modelling.recipe import parse_limits


@click.command("combine")
@click.argument("models", metavar="MODEL[@CLASS,...]...", nargs=-1, required=True)
@model_output_option
@click.option(
    "--limits",
    multiple=True,
    callback=by_target(parse_limits),
    metavar="TARGET[@CLASS]=LOW:HIGH",
    help="A target's specification, for every sample or for one class. Either limit may be left out.",
)
@name_option
@description_option
@json_option
@force_option
def command(
    models: tuple[str, ...],
    output: Path,
    limits: dict[str, tuple[float | None, float | None]],
    name: str | None,
    description: str | None,
    as_json: bool,
    force: bool,
) -> None:
    """Join saved models, or change a model's limits, without training.

    One check then gives every answer. MODEL@CLASS uses that model only for samples that another of the
    models names as CLASS, as in: brand.nirmodel whole.nirmodel@alderlea,cloverby skim.nirmodel@dunmoor
    """
    from nirfield.cli.outputs import check_outputs
    from nirfield.cli.summary import print_saved
    from nirfield.modelling.combine import combine

    sources = list(map(_with_classes, models))
    check_outputs([output], [path for path, _ in sources], force)
    targets = combine(sources).targets
    named = {_key(key, targets): own for key, own in limits.items()}
    if len(named) < len(limits):
        raise click.BadParameter("Give it once for each target and class.", param_hint="--limits")
    model = combine(sources, limits=dict(named.items()), name=name, description=description)
    model.save(output, force)
    print_saved(model, output, as_json)


def _with_classes(text: str) -> tuple[Path, list[str]]:
    """A file that really has such a name wins."""
    path, _, classes = text.rpartition("@")
    return (Path(text), []) if not path or Path(text).exists() else (Path(path), classes.split(","))


def _key(text: str, targets: tuple[str, ...]) -> tuple[str, str]:
    target, _, label = (text, "", "") if text in targets else text.partition("@")
    if not target and len(targets) > 1:
        raise click.BadParameter(f"Name the target, as in {targets[-1]}=LOW:HIGH.", param_hint="--limits")
    return target or targets[0], label
