"""From an operator's file to a plan of changes, which is previewed and then applied."""
