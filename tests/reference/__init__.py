"""A slow, obvious tree learner. Every fast path must equal it."""
