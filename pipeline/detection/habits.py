"""Songs whose rhythm is one broadcaster's schedule or one account's routine, and nobody's taste."""

import numpy as np

from pipeline.detection.gaussian import Flags, Floats
from pipeline.detection.recurrence import Rows

# A theme tune starts at the same minute past the hour. This is the length of the mean of its
# starts on the clock face, where 1 is always the same minute...
_PUNCTUALITY = 0.6
# ...and Rayleigh's statistic, which chance passes for one song in 400.
_RAYLEIGH = 6
# In a crowd, a song with fewer listeners on the days it is played may be one person's.
_MIN_LISTENERS = 1.5


class Habits:
    """Running sums for each song."""

    def __init__(self, songs: int) -> None:
        self.days, self.listeners, self.starts, self.east, self.north = np.zeros((5, songs))

    def add_days(self, rows: Rows, listeners: Floats) -> None:
        """Adds days on which songs were played. Without a crowd, `listeners` is infinite."""
        self.days += np.bincount(rows, minlength=self.days.size)
        self.listeners += np.bincount(rows, listeners, self.days.size)

    def add_starts(self, rows: Rows, seconds: Floats) -> None:
        """Adds the times of day at which a station or a person played songs."""
        angles = seconds * (2 * np.pi / 3600)
        self.starts += np.bincount(rows, minlength=self.days.size)
        self.east += np.bincount(rows, np.sin(angles), self.days.size)
        self.north += np.bincount(rows, np.cos(angles), self.days.size)

    def found(self) -> Flags:
        squared = self.east**2 + self.north**2
        is_theme = squared > np.maximum((_PUNCTUALITY * self.starts) ** 2, _RAYLEIGH * self.starts)
        return is_theme | (self.listeners < _MIN_LISTENERS * self.days)
