"""Embeddings and attributes, and the expansion, search and order that they allow."""
