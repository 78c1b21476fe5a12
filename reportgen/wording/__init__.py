"""Numbers and names as findings, documents and the terminal all print them."""
