"""Files on disk. Nothing here imports torch, so it starts quickly in worker processes."""
