"""The small models of a lecture on machine translation, which Beamscope trains itself."""
