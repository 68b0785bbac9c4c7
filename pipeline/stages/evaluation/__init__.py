"""The papers' experiments, on the user's data."""
