"""Arbiter on Ray Serve. Needs the `ray` extra."""

from arbiter import needs_extra

with needs_extra("ray"):
    from arbiter_ray.deployment import gateway

__all__ = ["gateway"]
