"""Assignment 2: an ageing battery."""
