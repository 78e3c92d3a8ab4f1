"""The two envelopes, and the values in them."""

import base64
import re
from decimal import Decimal

from messages import FOLDER, add_groups, add_replicat, brief, in_files, write_replicat
from support import NOTES, discards

from harness.database import SqliteDatabase
from harness.pipeline import LOG_WHOLE_ROWS, MAP_ALL

TEXT = 'say "hi"\\ \n\t\x01 é 😀 and some more'
# Long and random enough to be stored out of line, and so left out of an update's log record.
LARGE = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 500) AS n)"


def unscaled(number):
    """As Java's BigInteger.toByteArray() gives it."""
    size = (number if number >= 0 else ~number).bit_length() // 8 + 1
    return base64.b64encode(number.to_bytes(size, "big", signed=True)).decode()


# The type, a value, GoldenGate's JSON, Debezium's JSON, and the name or type of its schema.
SAMPLES = [
    ("boolean", "t", True, True, "boolean"),
    ("smallint", "-5", -5, -5, "int16"),
    ("integer", "7", 7, 7, "int32"),
    ("bigint", str(2**63 - 1), 2**63 - 1, 2**63 - 1, "int64"),
    ("numeric(40,2)", "-1.28", Decimal("-1.28"), "gA==", "Decimal"),
    ("numeric(40,2)", "9" * 38, Decimal("9" * 38 + ".00"), unscaled(10**40 - 100), "Decimal"),
    ("numeric", "1.280", Decimal("1.280"), {"scale": 3, "value": "BQA="}, "VariableScaleDecimal"),
    ("money", "-1234.5", "-$1,234.50", unscaled(-123450), "Decimal"),
    ("real", "1.5e-07", Decimal("1.5e-07"), Decimal("1.5e-07"), "float"),
    ("double precision", "NaN", "NaN", "NaN", "double"),
    ("text", TEXT, TEXT, TEXT, "string"),
    ("bytea", "\\x00ff10", "AP8Q", "AP8Q", "bytes"),
    ("date", "1969-12-31", "1969-12-31", -1, "Date"),
    ("time", "00:00:01.5", "00:00:01.5", 1_500_000, "MicroTime"),
    ("time(3)", "00:00:01.5", "00:00:01.5", 1500, "Time"),
    ("timetz", "01:00:00+02", "01:00:00+02", "23:00:00Z", "ZonedTime"),
    (
        "timestamp",
        "2018-06-20 15:13:16.945104",
        "2018-06-20 15:13:16.945104",
        1529507596945104,
        "MicroTimestamp",
    ),
    ("timestamp(0)", "1970-01-01 00:00:02", "1970-01-01 00:00:02", 2000, "Timestamp"),
    ("timestamp", "infinity", "infinity", 9223372036825200000, "MicroTimestamp"),
    (
        "timestamptz",
        "2024-02-29 23:59:59.5+01",
        "2024-02-29 22:59:59.5+00",
        "2024-02-29T22:59:59.500000Z",
        "ZonedTimestamp",
    ),
    ("interval", "1 mon -1 sec", "1 mon -00:00:01", 2_629_799_000_000, "MicroDuration"),
    ("json", '{"a": 1.10}', '{"a": 1.10}', '{"a": 1.10}', "Json"),
    ("bit(1)", "1", "1", True, "boolean"),
    ("bit(10)", "1000000011", "1000000011", "AwI=", "Bits"),
    ("integer[]", "{1,NULL}", "{1,NULL}", [1, None], "array"),
    ("text[]", '{"a,\\"b","NULL",c}', '{"a,\\"b","NULL",c}', ['a,"b', "NULL", "c"], "array"),
    ("numeric(5,1)[]", "{0.5}", "{0.5}", ["BQ=="], "array"),
    ("int4range", "[1,3)", "[1,3)", "[1,3)", "string"),
]


def test_values_are_exact_and_typed_as_each_format_has_them(home, source):
    columns = ", ".join(f"c{number} {sample[0]}" for number, sample in enumerate(SAMPLES))
    source.execute(f"CREATE TABLE samples ({columns})")
    add_groups(home, source, FOLDER)
    add_replicat(home, "file:debezium?format=debezium", group="rep2")
    places = ", ".join(["%s"] * len(SAMPLES))
    source.execute(f"INSERT INTO samples VALUES ({places})", *(sample[1] for sample in SAMPLES))
    source.execute("INSERT INTO samples DEFAULT VALUES")

    home.catch_up("ext1", "rep1", "rep2")

    full, empty = in_files(home)
    assert [repr(value) for value in full["after"].values()] == [repr(s[2]) for s in SAMPLES]
    assert list(empty["after"].values()) == [None] * len(SAMPLES)
    full, empty = in_files(home, "debezium")
    assert list(full["payload"]["after"].values()) == [sample[3] for sample in SAMPLES]
    assert list(empty["payload"]["after"].values()) == [None] * len(SAMPLES)
    parts = {part["field"]: part for part in full["schema"]["fields"]}
    assert list(parts) == list(full["payload"])
    assert [one["field"] for one in parts["source"]["fields"]] == list(full["payload"]["source"])
    fields = parts["after"]["fields"]
    names = [field.get("name", field["type"]).rpartition(".")[2] for field in fields]
    assert names == [sample[4] for sample in SAMPLES]
    assert fields[4]["parameters"] == {"scale": "2", "connect.decimal.precision": "40"}


def test_each_operation_has_its_envelope(home, source):
    source.execute(NOTES)
    capture = "TABLE public.notes, TOKENS (site = 'north');"
    add_groups(home, source, f"{FOLDER}?primary_keys=true&tokens=true", capture=capture)
    options = "FORMAT=Debezium&schemas=false&name=shop&db=main"
    add_replicat(home, f"file:debezium?{options}", group="rep2")
    source.execute(f"INSERT INTO notes VALUES (1, {LARGE})")
    source.execute("UPDATE notes SET id = 2; UPDATE notes SET note = NULL; DELETE FROM notes")
    source.execute("TRUNCATE notes")

    home.catch_up("ext1", "rep1", "rep2")

    insert, *others = in_files(home)
    assert " ".join(insert) == "table op_type op_ts current_ts pos primary_keys tokens after"
    assert (insert["table"], insert["primary_keys"]) == ("public.notes", ["id"])
    assert insert["tokens"]["site"] == "north"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}", insert["op_ts"])
    assert insert["current_ts"] > insert["op_ts"].replace(" ", "T")
    assert re.fullmatch(r"\d{20}", insert["pos"])
    assert [brief(change) for change in others] == [
        ("U", {"id": 1}, {"id": 2}),
        ("U", {}, {"id": 2, "note": None}),
        ("D", {"id": 2}, None),
        ("T", None, None),
    ]
    create, *others = in_files(home, "debezium")
    assert [(change["op"], change["before"], change["after"]) for change in others] == [
        ("d", {"id": 1, "note": None}, None),
        ("c", None, {"id": 2, "note": "__debezium_unavailable_value"}),
        ("u", None, {"id": 2, "note": None}),
        ("d", {"id": 2, "note": None}, None),
        ("t", None, None),
    ]
    origin = create["source"]
    assert [origin[part] for part in ("name", "db", "schema", "table")] == [
        "shop",
        "main",
        "public",
        "notes",
    ]
    assert str(origin["lsn"]) == insert["tokens"]["L"]
    assert len({change["source"]["pos"] for change in others}) == len(others)


def test_maps_filter_rename_and_keep_history_with_an_id_for_each_image(home, source):
    source.execute(NOTES)
    rules = """
        MAP public.notes, TARGET shop.loud, FILTER (id > 1), COLMAP (id = id, loud = @STRUP(note));
        GETUPDATEBEFORES
        MAP public.notes, TARGET shop.history, INSERTALLRECORDS;
    """
    add_groups(home, source, f"{FOLDER}?quote=numbers", rules, trandata=LOG_WHOLE_ROWS)
    source.execute("INSERT INTO notes VALUES (1, 'a'); UPDATE notes SET id = 2")

    home.catch_up("ext1", "rep1")

    changes = in_files(home)
    assert [(change["table"], change["op_type"], change["after"]) for change in changes] == [
        ("shop.history", "I", {"id": "1", "note": "a"}),
        ("shop.loud", "I", {"id": "2", "loud": "A"}),
        ("shop.history", "I", {"id": "1", "note": "a"}),
        ("shop.history", "I", {"id": "2", "note": "a"}),
    ]
    assert len({(change["table"], change["pos"]) for change in changes}) == 4


def test_a_value_that_debezium_cannot_hold_is_an_error_for_reperror(home, source):
    source.execute("CREATE TABLE prices (id integer PRIMARY KEY, price numeric(5,2))")
    url = f"{FOLDER}?format=debezium&schemas=false"
    add_groups(home, source, url)
    add_replicat(home, f"{url}&quote=decimals".replace("out", "quoted"), group="rep2")
    source.execute("INSERT INTO prices VALUES (1, 'NaN'), (2, 1)")
    home.catch_up("ext1", "rep2")

    refusal = home.refusal("rep1")
    assert "column price" in refusal and "quote=decimals" in refusal
    assert in_files(home) == []
    assert [change["after"]["price"] for change in in_files(home, "quoted")] == ["NaN", "1.00"]

    write_replicat(home, url, f"REPERROR (DEFAULT, DISCARD)\n{MAP_ALL}")
    home.catch_up("rep1")
    assert [change["after"]["id"] for change in in_files(home)] == [2]
    assert "NaN" in discards(home)


def test_mysql_values_have_debeziums_types(home, mysql_source):
    mysql_source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, tiny tinyint, big int unsigned, span time,"
        " at datetime, price decimal(6,2), born year, flag bit(1), flags bit(10))"
    )
    row = "5, 4000000000, '-25:00:00', '1970-01-01 00:00:03', 1.5, 1999, 1, 515"
    mysql_source.execute(f"INSERT INTO t VALUES (1, {row})")
    sync = ("sync", mysql_source.url, f"{FOLDER}?format=debezium", "--until-caught-up")
    home.run(*sync)
    mysql_source.execute(f"INSERT INTO t VALUES (2, {row})")
    home.run(*sync)

    load, insert = in_files(home)
    assert load["schema"] == insert["schema"]
    types = [field["type"] for field in insert["schema"]["fields"][1]["fields"]]
    assert " ".join(types) == "int32 int16 int64 int64 int64 bytes int32 boolean bytes"
    assert insert["schema"]["fields"][1]["fields"][6]["name"] == "io.debezium.time.Year"
    for change in (load, insert):
        values = list(change["payload"]["after"].values())
        assert values[1:6] == [5, 4_000_000_000, -25 * 3600 * 10**6, 3000, unscaled(150)]
        assert values[6:] == [1999, True, "AwI="]


def test_sqlite_values_keep_their_own_class(home):
    source = SqliteDatabase(home.path / "source.db")
    source.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, number INTEGER, anything)")
    source.execute("INSERT INTO t VALUES (1, 'seven', 7), (2, 1.5, '7'), (3, 2, x'00ff')")

    home.run("sync", source.url, FOLDER, "--until-caught-up")

    rows = [tuple(change["after"].values()) for change in in_files(home)]
    assert rows == [(1, "seven", 7), (2, Decimal("1.5"), "7"), (3, 2, "AP8=")]
