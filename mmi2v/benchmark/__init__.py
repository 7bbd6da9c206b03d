"""Times our paths and stock mmaction2's in turn, on the same work."""
