"""Whether a head still does what it promised. Light enough to run with every check."""
