"""A first look at spectra, and descriptions and comparisons of saved models."""
