import shutil
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

from fishway.embedded import npm
from fishway.pipeline.diagram import mermaid, with_diagram
from support import ROOT


def test_the_diagram_in_the_docs_is_up_to_date():
    page = (ROOT / "docs" / "pipeline.md").read_text(encoding="utf-8")
    assert page == with_diagram(page), "run `make dag`"


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_mermaid_itself_parses_the_diagram():
    modules = npm.node_modules("diagram", Path(__file__).with_name("mermaid"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_script_tag(path=modules / "@mermaid-js/tiny/dist/mermaid.tiny.js")
        assert page.evaluate("text => mermaid.parse(text)", mermaid())["diagramType"].startswith("flowchart")
        with pytest.raises(Error, match="Parse error"):
            page.evaluate("text => mermaid.parse(text)", mermaid() + " --> [")
