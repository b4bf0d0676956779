"""The gender bias page of the Evaluate workspace."""
