"""The review console: pages over the log, behind a login. It loads no model and no remote asset."""
