"""The editorial rules: pure, deterministic, and indifferent to the order of their input."""
