"""The page of corpus scores."""
