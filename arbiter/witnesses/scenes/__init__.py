"""What pictures and video frames show."""
