"""Speech through Whisper, and sounds through detectors."""
