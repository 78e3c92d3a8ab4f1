"""Pumps between the usual Extract and Replicat, in one home."""

from harness.pipeline import CAPTURE_ALL, LOG_KEYS, MAP_ALL

PASS_ALL = f"PASSTHRU\n{CAPTURE_ALL}"
# The filter takes every row, but has each one decoded.
MAP_EACH = "TABLE public.*, FILTER (1 = 1);"


def write_pump(home, rules=PASS_ALL, name="pump1", writes="bb", above=""):
    home.write_parameters(name, f"EXTRACT {name}", above, f"EXTTRAIL ./dirdat/{writes}", rules)


def add_pump(home, rules=PASS_ALL, name="pump1", reads="aa", writes="bb"):
    write_pump(home, rules, name, writes)
    home.commands(
        f"ADD EXTRACT {name}, EXTTRAILSOURCE ./dirdat/{reads}",
        f"ADD EXTTRAIL ./dirdat/{writes}, EXTRACT {name}, MEGABYTES 1",
    )


def add_reader(pipeline, trail="bb", rules=MAP_ALL, group="rep1"):
    pipeline.write_replicat(rules, group)
    pipeline.home.commands(f"ADD REPLICAT {group}, EXTTRAIL ./dirdat/{trail}")


def add_chain(pipeline, pump=PASS_ALL, capture=CAPTURE_ALL, rules=MAP_ALL, trandata=LOG_KEYS):
    pipeline.add_extract(capture, trandata, megabytes=1)
    add_pump(pipeline.home, pump)
    add_reader(pipeline, rules=rules)


def run_chain(home):
    home.catch_up("ext1", "pump1", "rep1")


def files_of(home, trail):
    return sorted(home.path.glob(f"dirdat/{trail}" + "[0-9]" * 9))


def bytes_of(home, trail):
    return b"".join(path.read_bytes() for path in files_of(home, trail))
