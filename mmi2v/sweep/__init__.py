"""Runs configs over settings and seeds, and tabulates the results."""
