"""The table that the tests of mapping start from, and the statements that name it."""

ITEMS = "CREATE TABLE items (id integer PRIMARY KEY, price integer, note text)"
# As a target, it shows a row that is written twice.
KEYLESS_ITEMS = "CREATE TABLE items (id integer, price integer, note text)"
WHOLE_ROWS_REMEDY = "ADD TRANDATA public.items ALLCOLS"


def map_items(*options, target="items"):
    return ", ".join(["MAP public.items", f"TARGET public.{target}", *options]) + ";"


def table_items(*options):
    return ", ".join(["TABLE public.items", *options]) + ";"


def prices(database, table="items"):
    return database.query(f"SELECT id, price FROM {table} ORDER BY id, price")


def apply(pipeline, *transactions):
    for transaction in transactions:
        pipeline.source.execute(transaction)
    pipeline.catch_up()
