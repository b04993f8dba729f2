"""What counts as rounding error, alike in the compiled kernels and in their NumPy counterparts."""

#: PLS weights this small, beside the spectra and the target, mean that no factor is left.
NEGLIGIBLE = 1e-13
