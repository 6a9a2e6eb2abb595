"""Measurements, none of which is installed with the product.

`make bench` runs `rows`, the speed of the whole product: see bench/README.md. `settle_core` times that library
alone, and `quality` scores the editorial rules.
"""
