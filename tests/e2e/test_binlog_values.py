"""Every type of MySQL and MariaDB reads the same from the log and from a snapshot."""

import pytest
from binlog import Capture


def texts(*values):
    return [(f"'{value}'", value) for value in values]


def numbers(*values):
    return [(str(value), str(value)) for value in values]


LONG_DECIMAL = "9" * 35 + "." + "9" * 30
POINT = "\\x" + "00000000" + "0101000000" + "000000000000f03f" + "0000000000000040"

# Each type, with pairs of a value in SQL and its canonical text.
SAMPLES = {
    "tinyint": numbers(-128, 127, 0),
    "year": numbers(1901, 2155, 0),
    "tinyint(1) unsigned": numbers(255, 2),
    "smallint": numbers(-32768, 32767),
    "mediumint": numbers(-8388608, -5),
    "bit(9)": numbers(257, 0),
    "mediumint unsigned": numbers(10000000),
    "int": numbers(-2147483648, -5),
    "int(8) zerofill": numbers(42, 4294967295),
    "bigint": numbers(-(2**63), 2**63 - 1),
    "bigint unsigned": numbers(2**64 - 1),
    "bit(64)": numbers(2**64 - 1),
    "decimal(65,30)": numbers(LONG_DECIMAL, "-" + LONG_DECIMAL),
    "decimal(4,4)": numbers("-0.0500", "0.0000"),
    "decimal(18,0)": numbers(1000000000, -1, 0),
    "decimal(6,2) zerofill": numbers("1.50"),
    "float": numbers("1.2345678", "1.6777216e+07", "100000", "3.4e+38", "-1e-05"),
    "float(7,2)": numbers("1.1"),
    "double": numbers("0.1", "1.7976931348623157e+308", "5e-324", "123456789012345", "1e+15"),
    "date": texts("0000-00-00", "2020-00-15", "9999-12-31"),
    "time": texts("-838:59:59", "838:59:59", "00:00:00"),
    "time(2)": texts("-00:00:00.01", "-01:02:03.5", "12:00:00"),
    "time(3)": texts("-00:00:01.001", "100:00:00.999"),
    "time(6)": texts("-00:00:00.000001", "-838:59:58.999999"),
    "datetime": texts("0000-00-00 00:00:00", "9999-12-31 23:59:59"),
    "datetime(1)": texts("2024-02-29 23:59:50.5", "2024-02-29 23:59:50"),
    "datetime(6)": texts("1000-01-01 00:00:00.000001"),
    "timestamp(3) NULL": [
        ("'2038-01-19 03:14:07.12'", "2038-01-19 03:14:07.12+00"),
        ("0", "0000-00-00 00:00:00+00"),
    ],
    "point": [("POINT(1, 2)", POINT)],
    "char(100)": [("'é😀 '", "é😀"), ("''", "")],
    "varchar(300)": [("'a\\0b '", "a\0b ")],
    "varchar(10) CHARACTER SET latin1": [("X'809de9'", "€\x9dé"), ("'plain'", "plain")],
    "char(4) CHARACTER SET ucs2": texts("жук"),
    "varchar(4) CHARACTER SET utf16": texts("😀a"),
    "char(4) CHARACTER SET utf32": texts("😀"),
    "tinytext CHARACTER SET sjis": [("'日本\\\\'", "日本\\")],
    "mediumtext CHARACTER SET ujis": texts("丂日本"),
    "longtext CHARACTER SET cp1251": texts("Привет"),
    "binary(4)": [("X'0100'", "\\x01000000"), ("''", "\\x00000000")],
    "varbinary(300)": [("X'00ff00'", "\\x00ff00"), ("''", "\\x")],
    "blob": [("X'5c78'", "\\x5c78")],
    "enum('a','it''s','é') CHARACTER SET latin1": [("2", "it's"), ("3", "é"), ("'none'", "")],
    "set('x','y','ü')": texts("x,ü", ""),
}
MARIADB_SAMPLES = {
    "uuid": texts("123e4567-e89b-12d3-a456-426655440000", "123e4567-e89b-42d3-a456-426655440001"),
    "inet6": texts("2001:db8::1:2:3:4:5", "::ffff:127.0.0.1", "::1", "::", "2001:db8:1:2:3:4:5:6"),
    "inet4": texts("127.0.0.0"),
    "varchar(500) COMPRESSED": texts("ab" * 200, "c", ""),
    "blob COMPRESSED": [("REPEAT('a', 300)", "\\x" + "61" * 300)],
    "varchar(9) COLLATE utf8mb4_uca1400_ai_ci": texts("é"),
    "text UNIQUE": texts("hashed"),
    "json": texts('{"a":  1.0}'),
}
MYSQL_SAMPLES = {
    "json": [
        *texts('{"a": [1, -70000, 1.0, 1e20, 1.5e-20, 0.001], "bb": {"c": null, "é": true}}'),
        *texts("[18446744073709551615, -9223372036854775808, {}, []]", '"x"'),
        *texts("[1e15, 100000000000000.0, 0.000000000000001, 1e-16]"),
        ("JSON_ARRAY(1.50, TIME '-01:02:03')", '[1.50, "-01:02:03.000000"]'),
        ("JSON_ARRAY(DATE '2020-01-02')", '["2020-01-02"]'),
        ("JSON_ARRAY(TIMESTAMP '2020-01-02 03:04:05.5')", '["2020-01-02 03:04:05.500000"]'),
        ("JSON_ARRAY('a\\n\\Z\"', X'cafe')", '["a\\n\\u001a\\"", "base64:type15:yv4="]'),
        ("JSON_ARRAY(REPEAT('x', 70000), 70000)", f'["{"x" * 70000}", 70000]'),
    ],
    "varchar(4) CHARACTER SET gb18030": texts("中😀"),
}


def check_samples(capture, samples):
    source = capture.source
    columns = {f"c{number}": kind for number, kind in enumerate(samples)}
    definitions = ", ".join(f"{name} {kind}" for name, kind in columns.items())
    source.execute(f"SET sql_mode = ''; CREATE TABLE samples (id int PRIMARY KEY, {definitions})")
    capture.add()
    wanted = []
    nulls = [("NULL", None)] * max(map(len, samples.values()))
    for row in range(len(nulls)):
        pairs = {name: (samples[kind] + nulls)[row] for name, kind in columns.items()}
        values = ", ".join(sql for sql, _ in pairs.values())
        source.execute(f"INSERT INTO samples VALUES ({row}, {values})")
        wanted.append({"id": str(row), **{name: text for name, (_, text) in pairs.items()}})

    assert [change["after"] for change in capture.new_changes()] == wanted
    assert [change["after"] for change in capture.load()] == wanted


@pytest.fixture
def capture(home, mysql_source):
    return Capture(home, mysql_source)


def test_edge_values_read_the_same_from_the_log_and_a_snapshot(capture):
    own = MARIADB_SAMPLES if capture.source.is_mariadb() else MYSQL_SAMPLES
    if not capture.source.is_mariadb() and capture.source.major_version() >= 9:
        own = {"vector(1)": [("TO_VECTOR('[1]')", "\\x0000803f")], **own}
    check_samples(capture, {**own, **SAMPLES})


def test_forms_that_only_this_kind_of_server_has(capture, cleanup):
    """MariaDB's old times, and MySQL's partial updates of JSON."""
    source = capture.source
    if source.is_mariadb():
        source.execute("SET GLOBAL mysql56_temporal_format = OFF")
        cleanup.callback(source.execute, "SET GLOBAL mysql56_temporal_format = ON")
        times = {kind: pairs for kind, pairs in SAMPLES.items() if "time" in kind}
        check_samples(capture, {**times, "timestamp NULL": SAMPLES["timestamp(3) NULL"][1:]})
        return
    source.execute("CREATE TABLE docs (id int PRIMARY KEY, other json, doc json)")
    document = '{"a": [1, 2, "three"], "b c": {"x": "a long text, with a ]"}, "pad": "%s"}'
    source.execute("INSERT INTO docs VALUES (1, '[]', %s)", document % ("p" * 500))
    capture.add()
    printed = []
    for options, edit in [
        ("", """JSON_SET(doc, '$.a[2]', 'iii')"""),
        ("PARTIAL_JSON", """JSON_SET(doc, '$."b c".x', 1.50, '$.a[last]', 'i')"""),
        ("PARTIAL_JSON", """JSON_SET(doc, '$.zz', JSON_OBJECT('k', 1.0e0), '$.a[9]', 4)"""),
        ("PARTIAL_JSON", """JSON_REMOVE(doc, '$.a[0]', '$."b c".x')"""),
        ("PARTIAL_JSON", """JSON_SET(doc, '$."b c"."q\\\\""', 'n', '$.zz.k[0]', 7)"""),
    ]:
        source.execute(f"SET binlog_row_value_options = '{options}'; UPDATE docs SET doc = {edit}")
        printed.append(source.value("SELECT doc FROM docs"))

    assert [change["after"]["doc"] for change in capture.new_changes()] == printed


def test_hidden_and_computed_columns_keep_their_names(capture):
    capture.source.execute(
        "CREATE TABLE shapes (hidden int INVISIBLE DEFAULT 7, side int,"
        " area int AS (side * side) VIRTUAL, edge int AS (4 * side) STORED, id int NOT NULL UNIQUE)"
    )
    capture.add()
    capture.source.execute("INSERT INTO shapes (side, id) VALUES (3, 1)")

    row = {"hidden": "7", "side": "3", "area": "9", "edge": "12", "id": "1"}
    assert [change["after"] for change in capture.new_changes()] == [row]
    assert [change["after"] for change in capture.load()] == [row]


def test_a_byte_that_is_no_character_stops_capture(capture):
    capture.source.execute("CREATE TABLE notes (note varchar(9) CHARACTER SET cp1250)")
    capture.add()
    capture.source.execute("SET sql_mode = ''; INSERT INTO notes VALUES (_cp1250 X'81')")

    assert "column note" in capture.home.refusal("ext1")
