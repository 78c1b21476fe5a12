"""Open saved models, and predict with them."""
