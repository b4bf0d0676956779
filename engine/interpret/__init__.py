"""Questions about the model itself: the evidence for a word, its layers, and its attention heads."""
