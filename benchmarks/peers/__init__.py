"""The same work as Almanac's, in the fastest of the plain ways that were tried in each engine."""
