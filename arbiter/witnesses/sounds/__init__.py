"""Which sounds a recording holds."""
