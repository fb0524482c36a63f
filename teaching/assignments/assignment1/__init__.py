"""Assignment 1: a variable star."""
