"""Listening by part of the day, and comparisons between years and regions."""
