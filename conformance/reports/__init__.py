"""Reports of conformance runs: the saved form, and what people and CI servers read."""
