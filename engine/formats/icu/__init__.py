"""ICU messages, whatever file holds them."""
