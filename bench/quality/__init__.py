"""How well the editorial rules judge, on labelled data that you supply. See docs/choosing.md and docs/checks.md."""
