"""What each stage reads and writes. The CLI and the DAGs both call these."""
