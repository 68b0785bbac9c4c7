"""The models and their evaluation: arrays in, arrays out."""
