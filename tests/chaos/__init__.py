"""Seeded editions under real faults, judged from the receiving sites' own records. See bench/README.md."""
