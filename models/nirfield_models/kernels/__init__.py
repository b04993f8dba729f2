"""The compiled inner loops of the searches. Nothing else in the project imports Numba."""
