"""The runner of a whole config, the runner of one stage, and their loop."""
