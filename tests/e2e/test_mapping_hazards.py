"""Mappings that could lose or garble rows without a word: they come out right, or stop."""

import pytest

DOCS = "CREATE TABLE docs (id integer PRIMARY KEY, state text, body text)"
# Too large and too random to be stored in the row, so an update that leaves it alone omits it.
LARGE = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 400) AS n)"
WHOLE_ROWS = "public.* ALLCOLS"
OPERATION = "@GETENV('GGHEADER', 'OPTYPE')"


def map_docs(options):
    return f"MAP public.docs, TARGET public.docs, {options};"


def run(pipeline, rules, *statements, trandata="public.*"):
    pipeline.add_extract(trandata=trandata)
    pipeline.add_replicat(rules)
    for statement in statements:
        pipeline.source.execute(statement)


BY_STATE = "\n".join(
    ["ALLOWDUPTARGETMAP", map_docs("WHERE (state = 'x')"), map_docs("WHERE (state = 'y')")]
)


@pytest.mark.parametrize(
    "rules", [BY_STATE, map_docs("FILTER (@RANGE(1, 2, state))"), map_docs("KEYCOLS (state)")]
)
def test_rules_that_need_old_values_are_refused_before_any_change(pipeline, rules):
    pipeline.create(DOCS)
    run(pipeline, rules)

    assert "ADD TRANDATA public.docs ALLCOLS" in pipeline.replicat_failure()


def test_a_row_passes_from_one_map_to_another(pipeline):
    pipeline.create(DOCS)
    changes = ["INSERT INTO docs VALUES (1, 'y', '')", "UPDATE docs SET state = 'x'"]
    run(pipeline, BY_STATE, *changes, trandata=WHOLE_ROWS)

    pipeline.replicate()


def test_a_masked_key_still_finds_its_row(pipeline, target):
    pipeline.create("CREATE TABLE docs (email text PRIMARY KEY, plan text)")
    masked = "email = @BINTOHEX(@HMAC_SHA256(email, @GETENV('OSVARIABLE', 'MASK')))"
    run(
        pipeline,
        "SETENV (MASK = 'key')\n" + map_docs(f"COLMAP (USEDEFAULTS, {masked})"),
        "INSERT INTO docs VALUES ('ann', 'free'), ('bob', 'paid')",
        "DELETE FROM docs WHERE email = 'bob'",
    )

    pipeline.catch_up()

    assert target.column("SELECT plan FROM docs") == ["free"]


def test_a_constant_column_keeps_another_source_s_rows_apart(pipeline, source, target):
    source.execute("CREATE TABLE docs (name text); INSERT INTO docs VALUES ('a')")
    target.execute("CREATE TABLE docs (site text, name text)")
    target.execute("INSERT INTO docs VALUES ('west', 'a'), ('east', 'a')")
    run(pipeline, map_docs("COLMAP (USEDEFAULTS, site = 'east')"), "DELETE FROM docs")

    pipeline.catch_up()

    assert target.column("SELECT site FROM docs") == ["west"]


def test_coalesce_leaves_an_unchanged_large_value_alone(pipeline):
    pipeline.create(DOCS)
    rules = map_docs("COLMAP (USEDEFAULTS, body = @COALESCE(body, 'none'))")
    insert = f"INSERT INTO docs VALUES (1, 'a', {LARGE})"
    run(pipeline, rules, insert, "UPDATE docs SET state = 'b'")

    pipeline.replicate()


@pytest.mark.parametrize(
    "options",
    [
        "WHERE (state = 'b'), COLMAP (USEDEFAULTS, body = @IF(@COLTEST(body, NULL), '', body))",
        "WHERE (state = 'b'), FILTER (@STRLEN(body) > 0)",
        "WHERE (state = 'a' AND body = @PRESENT)",
    ],
)
def test_a_crossing_that_needs_an_unlogged_large_value_stops(pipeline, options):
    pipeline.create(DOCS)
    insert = f"INSERT INTO docs VALUES (1, 'a', {LARGE})"
    run(pipeline, map_docs(options), insert, "UPDATE docs SET state = 'b'")

    assert "ALLCOLS" in pipeline.replicat_failure()


def test_each_image_of_an_update_is_filtered_on_its_own(pipeline, source, target):
    source.execute(f"{DOCS}; INSERT INTO docs VALUES (1, 'old', '')")
    target.execute("CREATE TABLE docs (id integer, state text, body text)")
    only_before = "FILTER (@GETENV('GGHEADER', 'BEFOREAFTERINDICATOR') = 'BEFORE')"
    rules = "GETUPDATEBEFORES\n" + map_docs(f"INSERTALLRECORDS, {only_before}")
    run(pipeline, rules, "UPDATE docs SET state = 'new'", trandata=WHOLE_ROWS)

    pipeline.catch_up()

    assert target.column("SELECT state FROM docs") == ["old"]


def test_truncate_does_not_empty_a_table_that_keeps_deleted_rows(pipeline, target):
    pipeline.create(DOCS)
    rules = map_docs(f"FILTER ({OPERATION} <> 'DELETE')")
    run(pipeline, rules, "INSERT INTO docs VALUES (1, 'a', '')", "TRUNCATE docs")

    assert "GETTRUNCATES" in pipeline.replicat_failure()
    assert target.count("docs") == 1


def test_a_history_table_gets_no_invented_delete_from_an_extract_s_filter(pipeline, source, target):
    source.execute(f"{DOCS}; INSERT INTO docs VALUES (1, 'out', '')")
    target.execute("CREATE TABLE docs (id integer, state text, body text)")
    pipeline.add_extract("TABLE public.docs, WHERE (state = 'in');")
    pipeline.add_replicat(map_docs("INSERTALLRECORDS"))
    source.execute("UPDATE docs SET body = 'changed'")

    assert "ALLCOLS" in pipeline.replicat_failure()


def test_a_second_map_of_one_pair_is_reported(pipeline, home):
    pipeline.create(DOCS)
    run(pipeline, BY_STATE.removeprefix("ALLOWDUPTARGETMAP"))

    assert "ALLOWDUPTARGETMAP" in home.run("check", "dirprm/rep1.prm", "--connect").output()
