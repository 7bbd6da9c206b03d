"""The report of a run, and the drawing that the review page shares with it."""
