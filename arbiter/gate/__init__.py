"""Pure functions from scores to a verdict."""
