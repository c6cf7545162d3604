"""The OpenAI protocols, guarded at the level of HTTP: for its client and for the gateway."""
