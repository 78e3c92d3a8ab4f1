"""A pipeline from one SQLite file to another."""

from harness.database import SqliteDatabase
from harness.pipeline import Pipeline

CAPTURE_FILE = "TABLE main.*;"
MAP_FILE = "MAP main.*, TARGET main.*;"


def file_pipeline(home, tables, journal="WAL", rules=MAP_FILE):
    """Both files get `tables`, and the groups are added."""
    source, target = (SqliteDatabase(home.path / name) for name in ("app.db", "copy.db"))
    pipeline = Pipeline(home, source, target)
    pipeline.create(f"PRAGMA journal_mode = {journal}; {tables}")
    pipeline.add_groups(rules, CAPTURE_FILE, trandata="main.*")
    return pipeline
