"""The benchmarks still fit the product. Their figures are not judged here."""

from importlib import import_module
from pathlib import Path

import pytest

from bench.__main__ import measure
from bench.sizes import SMOKE

ROOT = Path(__file__).parent.parent


@pytest.mark.thorough
async def test_every_module_loads_and_a_row_is_measured(capsys):
    for file in (ROOT / "bench").rglob("[a-z]*.py"):
        if file.stem != "other_engines":  # Only `make bench` installs DBOS.
            import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))

    assert await measure(["correction"], SMOKE) == 0
    assert "| Correcting: pages fetched again |  | 0 | none | yes |" in capsys.readouterr().out
