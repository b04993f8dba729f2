"""Fitting the tests for adulterants. Each is linear in the spectrum, with limits from held-out samples."""
