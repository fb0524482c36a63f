"""Assignment 5: the vibration of a pump."""
