"""Turns messages and files into cases."""
