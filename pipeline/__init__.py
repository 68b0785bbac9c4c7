"""Almanac finds the music that belongs to each holiday from what people play."""

import os

# The libraries read these settings when they are imported.
# Day after day needs arrays of the same sizes. By default Polars' and Arrow's allocators hand
# such memory back at once, and mapping it again is slow.
# Memory is only reused within its arena, of which Polars' allocator would have four a core.
_ARENAS = (os.cpu_count() or 1) // 4 + 1
os.environ.setdefault(
    "_RJEM_MALLOC_CONF", f"oversize_threshold:0,dirty_decay_ms:3000,narenas:{_ARENAS}"
)
os.environ.setdefault("MIMALLOC_PURGE_DELAY", "3000")
# After each product OpenBLAS's threads spin for two to this power of cycles. Its default, 28,
# keeps a core busy throughout the models' many small products.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
