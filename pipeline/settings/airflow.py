"""The `[airflow]` section of `almanac.toml`."""

from pipeline.settings.section import Section


class Airflow(Section, frozen=True):
    """What the DAGs read, and when they run."""
