from docs.write_facts import PAGE, facts_page


def test_the_table_of_facts_is_current():
    assert PAGE.read_text() == facts_page(), "Run .venv/bin/python docs/write_facts.py"
