"""Training a detector with a verifier. `pipeline.py` has the steps; docs/verifier.md the method."""
