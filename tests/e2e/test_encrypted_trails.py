"""ENCRYPTTRAIL keeps rows off the disk, through any pump, and readers find the key themselves."""

import pytest

from harness.pipeline import CAPTURE_ALL, TRAIL
from pumps import MAP_EACH, PASS_ALL, add_chain, bytes_of, files_of, run_chain, write_pump
from support import NOTES

KEYS = f"one 0x{'1a' * 32}\ntwo 0x{'2b' * 32}\n"


def write_keys(home, text):
    (home.path / "ENCKEYS").touch(mode=0o600)
    (home.path / "ENCKEYS").write_text(text)


def capture_under(pipeline, line):
    lines = ["EXTRACT ext1", f"SOURCEDB {pipeline.source.url}", line, f"EXTTRAIL {TRAIL}"]
    pipeline.home.write_parameters("ext1", *lines, CAPTURE_ALL)


@pytest.fixture
def encrypted(pipeline, home, source):
    pipeline.create(NOTES)
    add_chain(pipeline)
    write_keys(home, KEYS)
    capture_under(pipeline, "ENCRYPTTRAIL AES256 KEYNAME one")
    source.execute("INSERT INTO notes VALUES (1, 'confidential')")
    return pipeline


@pytest.mark.parametrize(
    "above, rules, is_clear",
    [
        ("", PASS_ALL, False),
        ("", MAP_EACH, False),
        ("DECRYPTTRAIL AES256 KEYNAME one\nENCRYPTTRAIL KEYNAME two", PASS_ALL, False),
        ("DECRYPTTRAIL", PASS_ALL, True),
        ("NOENCRYPTTRAIL", PASS_ALL, True),
    ],
)
def test_a_pump_writes_clear_text_only_when_told_to(encrypted, home, above, rules, is_clear):
    write_pump(home, rules, above=above)

    run_chain(home)

    assert not encrypted.unequal_tables()
    for secret in (b"confidential", b"notes"):
        assert secret not in bytes_of(home, "aa")
        assert (secret in bytes_of(home, "bb")) == is_clear


def test_a_pump_follows_its_input_from_key_to_clear_to_master_key(encrypted, home, source):
    home.catch_up("ext1")
    capture_under(encrypted, "")
    source.execute("INSERT INTO notes VALUES (2, 'common knowledge')")
    home.catch_up("ext1")
    capture_under(encrypted, "ENCRYPTTRAIL")
    source.execute("INSERT INTO notes VALUES (3, 'confidential too')")
    assert "ADD MASTERKEY" in home.refusal("ext1")
    home.commands("CREATE WALLET", "ADD MASTERKEY")

    run_chain(home)

    assert not encrypted.unequal_tables()
    for trail in ("aa", "bb"):
        files = [path.read_bytes() for path in files_of(home, trail)]
        assert [b"common knowledge" in content for content in files] == [False, True, False]
        assert not any(b"confidential" in content for content in files)


@pytest.mark.parametrize("keys", ["", KEYS.replace("1a", "3c")], ids=["missing", "wrong"])
def test_a_reader_without_the_key_names_it_and_loses_nothing(encrypted, home, keys):
    home.catch_up("ext1", "pump1")
    write_keys(home, keys)

    for group in ("pump1", "rep1"):
        assert "is encrypted with key one" in home.refusal(group).lower()

    write_keys(home, KEYS)
    run_chain(home)
    assert not encrypted.unequal_tables()
