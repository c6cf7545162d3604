"""Passages into the statements that may be claims, and the values that they hold."""
