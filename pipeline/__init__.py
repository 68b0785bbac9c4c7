"""Almanac finds the music that belongs to each holiday from what people play."""

import os

# Day after day needs arrays of the same sizes. By default Polars' and Arrow's allocators hand
# such memory back at once, and mapping it again costs a quarter of an ingest's time. They read
# these settings when they are imported.
os.environ.setdefault("_RJEM_MALLOC_CONF", "oversize_threshold:0,dirty_decay_ms:3000")
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "3000")
