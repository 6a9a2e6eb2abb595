import os

import pytest

from tests.support.server import Server


@pytest.fixture(autouse=True)
def no_proxy_of_the_developer(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    with Server() as server:
        yield server


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a distribution with these kinds on sys.path, as an installer would, and gives its folder."""

    def install(name, group="nightdesk.targets", **kinds):
        folder = tmp_path / f"{name}-packages"
        (about := folder / f"{name}-1.0.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        points = "".join(f"{kind} = {value}\n" for kind, value in kinds.items())
        (about / "entry_points.txt").write_text(f"[{group}]\n{points}")
        monkeypatch.syspath_prepend(folder)
        return folder

    return install
