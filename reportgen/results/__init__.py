"""The results of an audit: frozen values that survive a round trip through JSON."""
