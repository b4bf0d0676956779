"""Texts in, results out: a model at work on searches, forced passes, steering and calibration."""
