"""What a model leans on: importance and coefficients."""
