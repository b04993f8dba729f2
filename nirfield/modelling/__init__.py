"""From tables to a model, and from a model and tables to results."""
