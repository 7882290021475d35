"""What the shop sells and promises: products, FAQ entries, importers and search."""
