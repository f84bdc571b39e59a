"""Briefs, assembled from the store. Whether one is pushed is for others to decide."""
