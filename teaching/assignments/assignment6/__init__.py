"""Assignment 6: forecasts of delivery times."""
