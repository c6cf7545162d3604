"""Measuring rules on labelled cases, calibrating them, and looking inside the model."""
