"""A local page for watching a run's videos, labelling them and retraining. It needs no torch."""
