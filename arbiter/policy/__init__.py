"""Who is trusted, which models testify, and what happens on errors."""
