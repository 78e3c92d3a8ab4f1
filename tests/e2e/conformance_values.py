"""Edge values of each engine's types, and what they mean whichever engine holds them."""

import datetime
import struct
from dataclasses import dataclass
from decimal import Decimal


def number(value):
    if isinstance(value, bytes):
        return int.from_bytes(value)
    exact = Decimal(str(value) if isinstance(value, float) else value)
    return exact if exact.is_finite() else str(exact)


def double(value):
    return repr(float(value))


def single(value):
    return struct.pack("f", float(value)).hex()


def text(value):
    return value if isinstance(value, str) else repr(value)


def moment(value):
    parsed = datetime.datetime.fromisoformat(str(value))
    return parsed.replace(tzinfo=parsed.tzinfo or datetime.UTC)


def duration(value):
    if isinstance(value, datetime.timedelta):
        return value
    hours, minutes, seconds = map(Decimal, str(value).lstrip("-").split(":"))
    span = datetime.timedelta(microseconds=int(((hours * 60 + minutes) * 60 + seconds) * 10**6))
    return -span if str(value).startswith("-") else span


@dataclass
class Samples:
    type: str
    meaning: object
    # SQL literals, with " | " between them.
    literals: str
    # More, which MySQL cannot hold.
    beyond_mysql: str = ""

    def literals_for(self, target):
        more = f" | {self.beyond_mysql}" if self.beyond_mysql and target != "mysql" else ""
        return ["NULL", *(self.literals + more).split(" | ")]


BIGINTS = "-9223372036854775808 | 9223372036854775807 | 9007199254740993 | 0"
DOUBLES = "0.30000000000000004 | 1.7976931348623157e308 | -2.2250738585072014e-308 | 1e23 | 5"
SINGLES = "0.1 | 3.4028e38 | -1.5e-37 | 16777216 | 1.2345679"
WORDS = "'' | ' ' | 'a ' | 'A' | '007' | 'NULL' | 'it''s \"é😀\"' | 'tab\there\r\nnext'"
DATES = "'1000-01-01' | '1582-10-10' | '2024-02-29' | '9999-12-31'"
TIMESTAMPS = "'1000-01-01 00:00:00' | '2024-03-31 02:30:00.000001' | '9999-12-31 23:59:59.999999'"
JSON = """'{"a": [1, null, "é"], "b": 1.5}' | 'null' | '"text"' | '[]'"""
LONG_DECIMAL = "9" * 35 + "." + "1" * 30

POSTGRES = [
    Samples("boolean", number, "true | false"),
    Samples("smallint", number, "-32768 | 32767"),
    Samples("integer", number, "-2147483648 | 2147483647"),
    Samples("bigint", number, BIGINTS),
    Samples("numeric(65,30)", number, f"{LONG_DECIMAL} | -0.{'0' * 29}1 | 0", "'NaN'"),
    Samples("numeric", number, "1.50 | 1e100 | -1e-100 | 'NaN'"),
    Samples("real", single, SINGLES, "'NaN' | '-Infinity'"),
    Samples("double precision", double, DOUBLES, "'NaN' | 'Infinity'"),
    Samples("text", text, WORDS + r" | '\x00\N' | repeat(md5('long'), 4000)"),
    Samples("varchar(3)", text, "'😀😀😀' | 'a  '"),
    Samples("char(3)", lambda value: value.rstrip(" "), "'' | ' a' | 'abc'"),
    Samples("bytea", bytes, r"'' | '\x00ff5c27' | decode(repeat('00fe', 40000), 'hex')"),
    Samples("date", moment, DATES),
    Samples("time", duration, "'00:00' | '23:59:59.999999'"),
    Samples("timestamp", moment, TIMESTAMPS),
    Samples("timestamptz", moment, "'2024-10-27 02:30:00.5+02' | '2100-01-01 00:00-09:30'"),
    Samples("uuid", text, "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'"),
    Samples("json", text, JSON + """ | '{"a":1,  "a":2}'"""),
    Samples("jsonb", text, JSON),
    Samples("interval", text, "'-1 year 2 days 00:00:00.000001'"),
    Samples("timetz", text, "'12:00:00.25+05:45'"),
    Samples("text[]", text, """'{}' | '{{"a,b",NULL},{"","NULL"}}'"""),
    Samples("int4range", text, "'empty' | '[1,)'"),
    Samples("inet", text, "'127.0.0.0/8' | '::/64'"),
    Samples("bit varying", text, "B'' | B'0010'"),
]

MYSQL = [
    Samples("tinyint(1)", number, "-128 | 2 | 0"),
    Samples("tinyint unsigned", number, "255"),
    Samples("smallint", number, "-32768 | 32767"),
    Samples("mediumint", number, "-8388608 | 8388607"),
    Samples("mediumint unsigned", number, "16777215"),
    Samples("int unsigned", number, "4294967295"),
    Samples("bigint", number, BIGINTS),
    Samples("bigint unsigned", number, "18446744073709551615 | 9223372036854775808"),
    Samples("bit(64)", number, "0 | 5 | 18446744073709551615"),
    Samples("year", number, "1901 | 2155 | 0"),
    Samples("decimal(65,30)", number, f"{LONG_DECIMAL} | -0.{'0' * 29}1 | 0"),
    Samples("decimal(5,2)", number, "-999.99 | 1.50"),
    Samples("float", single, SINGLES),
    Samples("double", double, DOUBLES),
    Samples("longtext", text, WORDS + r" | '\\x00\\N' | repeat('long', 32000)"),
    Samples("varchar(3)", text, "'😀😀😀' | 'a  ' | 'A'"),
    Samples("varchar(5) CHARACTER SET latin1", text, "'é€ÿ'"),
    Samples("varchar(5) CHARACTER SET utf16", text, "'é😀'"),
    Samples("char(3)", text, "'' | ' a' | 'abc'"),
    Samples("enum('b', 'a,é', '1')", text, "'a,é' | '1' | 'b'"),
    Samples("set('x', 'y', 'z')", text, "'' | 'z,x'"),
    Samples("binary(3)", bytes, "x'' | x'ff0000' | x'202020'"),
    Samples("longblob", bytes, "x'' | x'00ff5c27' | repeat(x'00fe', 40000)"),
    Samples("geometry", bytes, "ST_GeomFromText('POINT(1 2.5)')"),
    Samples("date", moment, DATES),
    Samples("time(6)", duration, "'-838:59:59' | '838:59:59' | '-00:00:00.000001' | '12:00:00'"),
    Samples("datetime(6)", moment, TIMESTAMPS),
    Samples("timestamp(3) NULL", moment, "'1970-01-01 00:00:01' | '2038-01-19 03:14:07.999'"),
    Samples("json", text, JSON),
]

SQLITE = [
    Samples("INTEGER", number, BIGINTS),
    Samples("BOOLEAN", number, "0 | 1"),
    Samples("DECIMAL(5,2)", number, "1.5 | 0.30000000000000004 | 123456789012 | 1e-20"),
    Samples("REAL", double, DOUBLES, "9e999"),
    Samples("VARCHAR(1)", text, WORDS + r" | '\x00\N' | hex(zeroblob(64000))"),
    Samples("BLOB", bytes, "x'' | x'00ff5c27' | zeroblob(80000)"),
    Samples("DATETIME", text, "'2024-02-29T10:00:00+02:00' | 1709200800 | 2460369.9166666665"),
    Samples("", text, "1 | '1' | 1.0 | '1.0' | 'one' | 0.1"),
]

SAMPLES = {"postgres": POSTGRES, "mysql": MYSQL, "sqlite": SQLITE}


def selected(engine, samples, column):
    """SQL that reads the column without the driver, or the server, changing its value."""
    if engine == "postgres" and samples.meaning is text:
        return f"{column}::text"
    if engine == "mysql" and samples.meaning is single:
        return f"{column} + 0e0"
    return column
