"""Assignment 3: the thickness of a glacier."""
