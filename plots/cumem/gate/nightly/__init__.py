"""Measures a night by running the benchmark program."""
