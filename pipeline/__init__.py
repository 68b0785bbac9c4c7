"""Almanac finds the music that belongs to each holiday from what people play."""
