"""Reading a Trace: its words, standings, narration and verdicts."""
