"""Threads, files and other plumbing that knows nothing of arbitration."""
