"""Small drawn data sets, for trying the product without downloading anything."""
