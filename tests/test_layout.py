"""What import-linter does not check of the layout."""

from collections import Counter
from graphlib import TopologicalSorter

import grimp

from support import ROOT

PACKAGE = ROOT / "lib" / "fishway"


def test_no_two_modules_share_a_name():
    names = Counter(path.stem for path in PACKAGE.rglob("*.py") if path.stem != "__init__")
    assert [name for name, count in names.items() if count > 1] == []


def test_no_module_imports_itself_by_way_of_others_not_even_a_package_and_its_own_modules():
    graph = grimp.build_graph("fishway", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_each_folder_of_sql_and_of_tests_is_named_after_the_package_that_it_serves():
    serve_no_package = {"bats", "ground", "released_data", "__pycache__"}
    for top in ("sql", "tests"):
        folders = {path.name for path in (ROOT / top).iterdir() if path.is_dir()} - serve_no_package
        assert folders <= {path.stem for path in PACKAGE.iterdir()}, top
