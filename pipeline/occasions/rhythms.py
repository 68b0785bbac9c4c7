"""Recurring times that are no single day: weekdays, months, seasons and parts of the day."""

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
SEASONS = ("winter", "spring", "summer", "autumn")
DAYPARTS = ("night", "morning", "afternoon", "evening")
RHYTHMS = WEEKDAYS + MONTHS + SEASONS + DAYPARTS
