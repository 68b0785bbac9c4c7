"""Runs the Great Expectations suites."""
