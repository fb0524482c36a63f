"""Assignment 4: a drug in the blood."""
