"""Reads what each page of the report shows. `pipeline.report` draws it."""
