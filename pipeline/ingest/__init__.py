"""From the files people bring to deduplicated listens."""
