"""Embeddings, attributes and the attribute space."""
