"""From input files to `engagement` and `tracks`, and corrections to what is loaded."""
