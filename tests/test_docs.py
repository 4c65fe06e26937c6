import inspect
import re
from importlib import import_module

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_listed_python_name_exists_and_its_docstring_names_its_arguments():
    rows = re.findall(r"^\| `([a-z_.]+)` \| (`[^|]*)\|", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    assert len(rows) > 10
    unexplained = {}
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            public = getattr(import_module(f"fishway.{module}"), name)
            assert public.__doc__, name
            arguments = inspect.signature(public).parameters if inspect.isfunction(public) else ()
            # The page itself explains these two.
            words = {"conn", "cfg", *re.findall(r"\w+", public.__doc__)}
            if missing := [argument for argument in arguments if argument not in words]:
                unexplained[name] = missing
    assert unexplained == {}


def test_the_guide_is_under_four_thousand_words_and_every_other_page_is_in_the_reference():
    guide = [ROOT / "README.md", ROOT / "docs/tutorial.md", ROOT / "docs/model.md"]
    assert sum(len(page.read_text().split()) for page in guide) < 4000
    index = (ROOT / "docs/README.md").read_text()
    assert [page.name for page in (ROOT / "docs").glob("[a-z]*.md") if f"({page.name}" not in index] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_lead_somewhere(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), (target, anchor)
    makefiles = "".join(path.read_text() for path in [ROOT / "Makefile", *(ROOT / "mk").glob("*.mk")])
    for target in re.findall(r"(?:^|`)make (?:-s )?([a-z][a-z-]+)", text, re.MULTILINE):
        assert f"\n{target}:" in makefiles, target
