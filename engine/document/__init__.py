"""Translating a client's file: its project, segments, drafts, memory and export."""
