from fishway.sources.table_page import PAGE, source_tables_page


def test_the_page_on_the_source_tables_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == source_tables_page(), "run `make tables`"
