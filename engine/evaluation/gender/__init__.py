"""The gender bias probe: cases, the gender of a translated profession, figures and minimal pairs."""
