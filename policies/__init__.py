"""The shipped policies, as YAML files beside this module."""
