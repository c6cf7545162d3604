"""Arbiter on Ray Serve. Needs the `ray` extra."""

from arbiter_ray.deployment import gateway

__all__ = ["gateway"]
