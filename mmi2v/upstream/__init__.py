"""Repairs of dependencies. Each names its defect, and acts only where that is present."""
