"""The table of methods, and the settings that they take. Light enough for `--help`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, get_args

from nirfield_models.errors import ModelError
from nirfield_models.kinds import Kind
from nirfield_models.preprocessing.named import parse_steps

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from sklearn.pipeline import Pipeline

Effort = Literal["quick", "normal", "thorough"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
ONE_CLASS = "one-class"


@dataclass(frozen=True)
class Method:
    name: str
    kind: Kind
    #: A function in this package. For classes it takes `Prepared` spectra and a seed; for a quantity, one
    #: mode's X, y, groups, breaks and seed. Both also take the `options`.
    builder: str
    #: The fields of `Settings` that it uses.
    options: tuple[str, ...] = ()
    #: The efforts at which it is an exhaustive search, which is validated in thirds to save time.
    exhaustive: tuple[Effort, ...] = ()

    @property
    def task(self) -> str:
        """Its key in `TASKS`."""
        return "genuine" if self.name == ONE_CLASS else self.kind

    def building(self, settings: "Settings") -> Callable[..., Any]:
        options = {name: getattr(settings, name) for name in self.options}
        return partial(resolve_name(f"{__package__}.{self.builder}"), seed=settings.seed, **options)


METHODS = (
    Method("auto", "class", "fitting.classifiers:auto", ("effort", "preprocess"), ("thorough",)),
    Method("finlda-knn", "class", "fitting.classifiers:finlda_knn", ("as_published", "preprocess")),
    Method("inlda-knn", "class", "fitting.classifiers:inlda_knn", ("preprocess",)),
    Method("lda-knn", "class", "fitting.classifiers:lda_knn", ("preprocess",)),
    Method("mw-knn", "class", "fitting.classifiers:mw_knn", ("effort", "preprocess"), EFFORTS),
    Method("voting-knn", "class", "fitting.classifiers:voting_knn", ("effort", "preprocess"), EFFORTS),
    # The gate is the whole model, so there is nothing to build.
    Method(ONE_CLASS, "class", ""),
    Method("auto", "quantity", "fitting.regressors:auto", ("effort", "preprocess"), ("thorough",)),
    Method("pls", "quantity", "fitting.regressors:pls", ("factors",)),
    Method("gaussian-process", "quantity", "fitting.regressors:gaussian_process", ("preprocess",)),
    Method("local-pls", "quantity", "fitting.regressors:local_pls", ("preprocess",)),
    Method("mw-pls", "quantity", "selection.methods:mw_pls", (), EFFORTS),
    Method("opwc-pls", "quantity", "selection.methods:opwc_pls"),
    Method("mc-uve-pls", "quantity", "selection.methods:mc_uve_pls"),
    Method("mc-uve-spa", "quantity", "selection.methods:mc_uve_spa"),
    Method("mc-uve-spa-mw", "quantity", "selection.methods:mc_uve_spa_mw"),
    Method("mdw-pls", "quantity", "fitting.regressors:autoscaled_pls", ("factors",)),
)


def method_names(kind: Kind | None = None) -> list[str]:
    """Those that a user chooses among."""
    return list(dict.fromkeys(m.name for m in METHODS if m.builder and kind in (None, m.kind)))


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "auto"
    #: Needed only where `auto` would take class codes for a quantity, or the reverse.
    kind: Kind | None = None
    effort: Effort = "normal"
    #: Scans averaged into one measurement; by default three, or as many as the data has.
    replicates: int | None = None
    #: The share of genuine samples that the gate may stop, over all modes together.
    false_rejection: float = 0.05
    #: For `pls` and `mdw-pls`; by default, cross-validation chooses.
    factors: int | None = None
    #: FiNLDA and the MDW weights exactly as their papers print them.
    as_published: bool = False
    #: Steps in place of the method's own preprocessing, such as `snv,d1:15`. The gate keeps its own.
    preprocess: str = ""
    seed: int = 0

    def __post_init__(self) -> None:
        choices = {"method": method_names(), "effort": EFFORTS, "kind": (None, *get_args(Kind))}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed and (name, self.method) != ("method", ONE_CLASS):
                names = ", ".join(filter(None, method_names(self.kind) if name == "method" else allowed))
                raise ModelError(f"There is no {name} '{getattr(self, name)}'. Choose from {names}.")
        if not isinstance(self.preprocess, str):
            object.__setattr__(self, "preprocess", ",".join(self.preprocess))
        parse_steps(self.preprocess)
        if not self.methods:
            raise ModelError(f"{self.method} does not model a {self.kind}. Choose another method.")
        if self.factors is not None and not self.takes("factors"):
            raise ModelError(f"{self.method} chooses its own factors. To set them, use pls or mdw-pls.")
        if self.as_published and not self.takes("as_published"):
            raise ModelError(
                f"{self.method} has no other published form. That is for finlda-knn and for MDW."
            )
        if self.preprocess and self.method == ONE_CLASS:
            raise ModelError("A one-class model is its gate, which keeps its own preprocessing. Name none.")
        if not 0 < self.false_rejection <= 0.5:
            raise ModelError("The false rejection rate is a share above 0 and up to 0.5, such as 0.05.")
        if self.seed < 0 or (self.replicates is not None and self.replicates < 1):
            raise ModelError("The seed must be 0 or more, and the replicates 1 or more.")

    @property
    def methods(self) -> list[Method]:
        """The rows that `method` may mean: one, once the kind is known."""
        return [
            method for method in METHODS if method.name == self.method and self.kind in (None, method.kind)
        ]

    @property
    def required_kind(self) -> Kind | None:
        """None leaves it to the target's cells."""
        return self.methods[0].kind if len(self.methods) == 1 else None

    @property
    def exhaustive(self) -> bool:
        return any(self.effort in method.exhaustive for method in self.methods)

    def takes(self, option: str) -> bool:
        """Every quantity's modes are fused by MDW, which has a published form."""
        return any(
            option in method.options or (option, method.kind) == ("as_published", "quantity")
            for method in self.methods
        )


def fit_method(
    name: str,
    X: "ArrayLike",
    y: "ArrayLike",
    groups: "ArrayLike | None" = None,
    breaks: Sequence[int] = (),
    seed: int = 0,
) -> "Pipeline":
    """A quantity's method as `train` fits it: a pipeline, whose last step has `rmsecv_`.

    `breaks` are the columns at which a new contiguous stretch of the axis begins.
    """
    settings = Settings(method=name, kind="quantity", seed=seed)
    return settings.methods[0].building(settings)(X, y, groups, breaks)
