"""The saved model and its predictor, on NumPy alone."""

# A file can name only those parts whose modules have been imported.
from nirfield_models.frozen import blends, distances, neighbours
from nirfield_models.frozen.judges import classes, genuine, quantity

__all__ = ["blends", "classes", "distances", "genuine", "neighbours", "quantity"]
