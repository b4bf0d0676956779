"""Teaching an installed model the user's translations, with a low-rank adapter."""
