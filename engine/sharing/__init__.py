"""A trace for use outside the window: as plain data, as arrays, as figures and as a web page."""
