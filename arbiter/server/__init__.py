"""The gateway and the review console."""
