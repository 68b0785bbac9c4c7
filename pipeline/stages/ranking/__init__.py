"""From `engagement` to windows, rankings and seasons."""
