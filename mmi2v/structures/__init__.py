"""Segments, and the tables that are keyed by them. Nothing here imports another package of ours."""
