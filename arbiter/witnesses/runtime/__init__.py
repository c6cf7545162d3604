"""Where models run, and how they are made fast."""
