"""Arbiter on Ray Serve. Needs the `ray` extra."""
