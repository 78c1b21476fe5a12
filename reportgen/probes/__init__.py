"""Look for where the model fails, and for faults in the evaluation itself."""
