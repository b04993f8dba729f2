"""Moving a model to another instrument."""
