"""One module for each chapter and primer, named by its label, which defines ``LAB``."""
