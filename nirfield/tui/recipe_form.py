"""The train screen's fields, and the choices of a training that they make."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from textual.app import ComposeResult
from textual.containers import VerticalGroup

from nirfield.errors import NirfieldError
from nirfield.modelling.recipe import Recipe, parse_limits
from nirfield.project import Project
from nirfield.tui.dialogs.authenticity import Roles
from nirfield.tui.dialogs.grid import YES, Grid
from nirfield.tui.widgets.field import Field
from nirfield.tui.widgets.row import Row
from nirfield.tui.widgets.selector import Selector
from nirfield_models.kinds import Kind
from nirfield_models.methods import EFFORTS, method_names


class Scale(NamedTuple):
    """A lab value's unit and limits, as typed."""

    unit: str = ""
    limits: str = ""


def target_kinds(project: Project) -> dict[str, Kind | None]:
    """None for whole numbers, which may be class codes or amounts."""
    from nirfield.modelling import columns

    kinds: dict[str, Kind | None] = {}
    for name in filter(columns.is_target, project.samples.fact_names()):
        if cells := list(columns.measured({cell: cell for cell in project.samples.values_of(name)})):
            kind = columns.kind_of(name, cells, has_unit=True)
            kinds[name] = None if kind == "quantity" and all(map(str.isdigit, cells)) else kind
    return kinds


class RecipeForm(VerticalGroup):
    def __init__(self) -> None:
        super().__init__()
        self._target, self._method = Selector("target", []), Selector("method", method_names())
        self._effort = Selector("effort", EFFORTS, Recipe.effort)
        self._unit, self._limits = Field("unit"), Field("limits")
        self._group = Field("group", placeholder="as in day")
        self._ranges = Field("ranges", placeholder="as in 950:1650")
        self._preprocess = Field("preprocess", placeholder="as in snv,d1")
        self._repack = Selector("repack", ["as measured", YES])
        self._name_field, self._description = Field("name"), Field("description")
        self._kinds: dict[str, Kind | None] = {}
        #: The targets of each option of `_target`.
        self._options: dict[str, list[str]] = {}
        #: Each target keeps its own, so that fat's limits never become protein's.
        self._scales: dict[str, Scale] = {}
        #: The target whose scale is in the fields.
        self._scaled: str | None = None
        self._picked: list[str] = []
        #: By class target, what its labels stand for.
        self.roles: dict[str, Roles] = {}

    def compose(self) -> ComposeResult:
        yield Row(("Target", self._target), ("Method", self._method), ("Effort", self._effort))
        yield Row(("Unit", self._unit), ("Limits", self._limits), ("Hold out", self._group))
        yield Row(("Range", self._ranges), ("Preprocess", self._preprocess), ("Repack", self._repack))
        yield Row(("Name", self._name_field), ("About", self._description))

    def on_mount(self) -> None:
        self.watch(self._target, "value", self._follow_target)

    @property
    def targets(self) -> list[str]:
        return self._options.get(self._target.value, [])

    @property
    def class_target(self) -> str | None:
        return next((target for target in self.targets if self._kinds[target] == "class"), None)

    def offer(self, kinds: Mapping[str, Kind | None]) -> None:
        self._kinds = dict(kinds)
        lab_values = [name for name, kind in kinds.items() if kind != "class"]
        several = {
            "all lab values": lab_values,
            "everything": list(kinds),
            "+".join(self._picked): self._picked,
        }
        self._options = {name: [name] for name in kinds}
        for option, targets in several.items():
            if len(targets) > 1 and targets not in self._options.values():
                self._options[option] = targets
        self._target.offer(list(self._options))
        self._follow_target()

    def choices(self) -> dict[str, Any]:
        """For `train`."""
        self._follow_target()
        scales = {target: self._scales[target] for target in self.targets if target in self._scales}
        roles = self.roles.get(self.class_target or "")
        stated = (
            {
                "genuine": {self.class_target: roles.genuine},
                "adulterants": (self.class_target, roles.adulterants),
            }
            if roles
            else {}
        )
        return stated | {
            "name": self._name_field.value.strip(),
            "description": self._description.value.strip(),
            "method": self._method.value,
            "effort": self._effort.value,
            "unit": {target: scale.unit for target, scale in scales.items()},
            "limits": {target: parse_limits(scale.limits) for target, scale in scales.items()},
            "group": self._group.value.strip() or None,
            "repack": self._repack.value == YES,
            "ranges": tuple(filter(str.strip, self._ranges.value.split(","))),
            "preprocess": self._preprocess.value.strip() or Recipe.preprocess,
        }

    def targets_dialog(self) -> Grid[dict[str, Scale]]:
        """Its answer is for `pick`."""

        def read(rows: list[list[str]]) -> dict[str, Scale]:
            pairs = zip(self._kinds, rows, strict=True)
            picked = {target: Scale(*scale) for target, (use, *scale) in pairs if use == YES}
            if not picked:
                raise NirfieldError("Set at least one target to yes.")
            for scale in picked.values():
                parse_limits(scale.limits)
            return picked

        self._follow_target()
        rows: list[tuple[str, Sequence[str | bool]]] = [
            (
                target,
                [target in self.targets, *(() if kind == "class" else self._scales.get(target, Scale()))],
            )
            for target, kind in self._kinds.items()
        ]
        note = "One check then gives an answer for each. Write limits as 3.2:3.8, or 3.2: or :3.8."
        return Grid("Targets", note, ("Train", "Unit", "Limits"), rows, read)

    def pick(self, scales: Mapping[str, Scale]) -> None:
        self._scales |= scales
        self._picked, self._scaled = list(scales), None
        self.offer(self._kinds)
        self._target.value = next(name for name, targets in self._options.items() if targets == self._picked)

    def _follow_target(self) -> None:
        """Offer the methods that suit the targets, and show their own unit and limits."""
        kinds = {self._kinds[target] for target in self.targets}
        self._method.offer(method_names(next(iter(kinds)) if len(kinds) == 1 else None))
        if self._scaled:
            self._scales[self._scaled] = Scale(self._unit.value.strip(), self._limits.value.strip())
        several = len(self.targets) > 1
        scaled = None if several or kinds <= {"class"} else self.targets[0]
        if scaled is None or scaled != self._scaled:
            self._unit.value, self._limits.value = self._scales.get(scaled or "", Scale())
        self._scaled = scaled
        for field, example in ((self._unit, "as in %"), (self._limits, "low:high")):
            field.disabled = scaled is None
            field.placeholder = example if scaled else "Ctrl+T" * several
