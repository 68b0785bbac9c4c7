"""The home: table definitions, releases and the DuckDB catalog."""
