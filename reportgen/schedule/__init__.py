"""Entries for cron, systemd and GitHub Actions. They are printed, and never installed."""
