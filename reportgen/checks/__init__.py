"""One module per concern. Every check reads `Results` alone."""
