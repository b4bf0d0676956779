"""The window for noisy-channel reranking."""
