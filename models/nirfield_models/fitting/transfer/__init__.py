"""Moving a head to another instrument."""
