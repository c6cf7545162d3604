"""Models that read text alone: questions, passages and transcripts."""
