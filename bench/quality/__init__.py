"""How well the editorial rules judge, on labelled data that you supply. See bench/README.md."""
