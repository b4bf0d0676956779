"""The lessons that ship with Beamscope: their sentences, their captions, and a check of each claim."""
