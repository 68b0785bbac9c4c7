"""Times Almanac as whole processes, beside the scripts that people would write instead."""
