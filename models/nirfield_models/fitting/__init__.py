"""From labelled spectra to a validated head."""
