"""Arrays in, estimates out. Nothing here reads a file or imports scikit-learn."""
