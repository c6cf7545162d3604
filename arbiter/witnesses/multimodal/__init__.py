"""Image- and audio-language models, with every branch in one shared pass."""
