"""Calendars, windows and discovery."""
