"""How far a translation can be trusted: risks and flags."""
