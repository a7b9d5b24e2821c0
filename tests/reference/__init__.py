"""A slow, obvious tree learner, written from docs/architecture.md. Every fast path must equal it."""
