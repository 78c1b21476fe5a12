"""What a model leans on and what it learnt: importance, coefficients and tuning."""
