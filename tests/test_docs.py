import re
from importlib import import_module

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_listed_python_name_exists_and_is_documented():
    rows = re.findall(r"^\| `([a-z_.]+)` \| (`[^|]*)\|", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    assert len(rows) > 10
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert getattr(import_module(f"fishway.{module}"), name).__doc__, name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_lead_somewhere(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    makefiles = "".join(path.read_text() for path in [ROOT / "Makefile", *(ROOT / "mk").glob("*.mk")])
    for target in re.findall(r"(?:^|`)make (?:-s )?([a-z][a-z-]+)", text, re.MULTILINE):
        assert f"\n{target}:" in makefiles, target
