"""What text means, as pretrained language models judge it."""
