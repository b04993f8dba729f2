"""What to do with an inconclusive sample, which depends on all of its results."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from nirfield_models.frozen.results import Result, Results, overall

CORRECT_THE_CLAIM = "Correct the claim, or use a model that knows it."
_FURTHER_PORTION = "Measure one further portion, which is judged together with this one."
_LABORATORY = "Two portions did not settle it: send the sample to the laboratory."


def with_next_steps(results: Results, classes: Collection[str], most_per_sample: int) -> Results:
    """Said once, in the reason that decides the verdict. A sample that another head fails needs none."""

    def result(row: int) -> Result:
        if results.status[row] != "inconclusive":
            return results[row]
        near = range(max(row - most_per_sample + 1, 0), min(row + most_per_sample, len(results)))
        own = {each: results[each] for each in near if results.samples[each] == results.samples[row]}
        if overall(own.values()) is not own[row]:
            return own[row]
        return replace(own[row], reason=f"{own[row].reason} {_next_step(list(own.values()), classes)}")

    return replace(results, _result=result)


def _next_step(results: Sequence[Result], classes: Collection[str]) -> str:
    if any(result.claim and result.claim not in classes for result in results):
        return CORRECT_THE_CLAIM
    return _LABORATORY if any(result.final for result in results) else _FURTHER_PORTION
