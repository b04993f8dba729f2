"""The saved model and its predictor, on NumPy alone."""

# A file can name only those parts whose modules have been imported.
from nirfield_models.frozen import bins, blends, distances, gaussian_process, local_pls, neighbours
from nirfield_models.frozen.judges import classes, genuine, quantity

__all__ = [
    "bins",
    "blends",
    "classes",
    "distances",
    "gaussian_process",
    "genuine",
    "local_pls",
    "neighbours",
    "quantity",
]
