"""One small reader a file format. Each gives a `Table` of raw cells, and interprets none."""
