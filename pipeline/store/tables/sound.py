"""Embeddings and attributes."""
