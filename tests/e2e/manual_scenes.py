"""What each page of the manual takes for granted, before its first block."""

from harness.home import CHECKOUT, Home
from harness.pipeline import LOG_KEYS, LOG_WHOLE_ROWS, MAP_ALL, Pipeline
from manual import read_page
from messages import add_groups

SYNC = "trailgate sync $SOURCE $TARGET --until-caught-up"


def shop(reader):
    for block in read_page("docs/getting-started.md").blocks:
        if block.section == "the-sample-shop":
            reader.follow(block)


def page(name):
    return lambda reader: [reader.follow(block) for block in read_page(name).blocks]


def shell(script, fails=False):
    return lambda reader: reader.shell(reader.localised(script), fails)


def sql(database, statements):
    return lambda reader: reader.database(database).execute(statements)


def file(group, *lines):
    return lambda reader: reader.home.write_parameters(group, *map(reader.localised, lines))


def same_tables(options=""):
    return shell(f"pg_dump {options} -t 'public.*' $SOURCE | psql -v ON_ERROR_STOP=1 $TARGET")


def receiving_home(reader):
    home = reader.homes["receiving"] = reader.cleanup.enter_context(Home())
    reader.homes["sending"] = reader.home
    home.write_parameters("mgr", reader.localised("PORT 7809"), "LISTENADDRESS 127.0.0.2")
    home.commands("START MANAGER")


def kafka(reader):
    reader.start_kafka()


def by_hand(tables, rules=MAP_ALL):
    """Both sides have those tables, and groups that carry no DDL."""

    def prepare(reader):
        pipeline = Pipeline(reader.home, reader.database("source"), reader.database("target"))
        pipeline.create(tables)
        pipeline.add_groups(rules, trandata=LOG_WHOLE_ROWS)

    return prepare


def published(url, trandata=LOG_KEYS):
    """One transaction of the schema `shop` is sent there."""

    def prepare(reader):
        source = reader.database("source")
        source.execute(f"CREATE SCHEMA shop {ITEMS} {ORDERS}")
        source.execute("INSERT INTO shop.orders VALUES (7, 19.50)")
        rules = ("MAP shop.*, TARGET shop.*;", "TABLE shop.*;", trandata.replace("public", "shop"))
        add_groups(reader.home, source, reader.localised(url), *rules)
        source.execute(
            "INSERT INTO shop.items (id) VALUES (1), (2); UPDATE shop.orders SET total = 21"
        )
        reader.home.catch_up("ext1", "rep1")

    return prepare


def triangle(reader):
    """A feeds B and C, and B feeds C too."""
    a, b = reader.database("source"), reader.database("target")
    c = reader.create_database("target", "third")
    for site in (a, b, c):
        site.execute(ORDERS)
    from_a = Pipeline(reader.home, a, b)
    from_a.add_groups()
    from_a.add_replicat(group="rac", target=c)
    file("ext2", "EXTRACT ext2", f"SOURCEDB {b.url}", "EXTTRAIL dirdat/bb", "TABLE *;")(reader)
    from_a.write_replicat(group="rbc", target=c)
    reader.home.commands(
        "ADD EXTRACT ext2, TRANLOG, BEGIN NOW",
        "ADD EXTTRAIL dirdat/bb, EXTRACT ext2",
        "ADD REPLICAT rbc, EXTTRAIL dirdat/bb",
    )
    a.execute("INSERT INTO orders VALUES (1)")
    reader.home.catch_up("ext1", "rep1", "rac", "ext2")


mirror = shell(SYNC)
capture = shell("trailgate run ext1 --until-caught-up")
APPLY = "trailgate run rep1 --until-caught-up"
manager_port = file("mgr", "PORT 7809")
extract_file = file(
    "ext1",
    "EXTRACT ext1",
    "SOURCEDB postgresql://gg@127.0.0.1:5432/shop",
    "EXTTRAIL ./dirdat/aa",
    "TABLE public.*;",
)
ITEMS = "CREATE TABLE items (id integer PRIMARY KEY, note text, stock integer)"
ORDERS = "CREATE TABLE orders (id integer PRIMARY KEY, total numeric(10, 2))"
refused_update = [
    by_hand(f"{ITEMS}; {ORDERS}; INSERT INTO items VALUES (7, NULL, 4)"),
    sql("source", "INSERT INTO orders VALUES (2)"),
    sql("target", "DELETE FROM items"),
    sql(
        "source",
        "INSERT INTO orders VALUES (1); UPDATE items SET stock = 3; INSERT INTO items VALUES (8)",
    ),
    capture,
    shell(APPLY, fails=True),
]
mysql_shop = sql(
    "mysql",
    "CREATE TABLE customers (id integer PRIMARY KEY, orders integer);"
    "CREATE TABLE orders (id integer PRIMARY KEY, customer integer, status text,"
    " FOREIGN KEY (customer) REFERENCES customers (id));"
    "INSERT INTO customers VALUES (1, 1); INSERT INTO orders VALUES (1, 1, 'new')",
)
owned_by_a_role = sql(
    "source",
    "CREATE ROLE shop_owner; GRANT ALL ON SCHEMA public TO shop_owner;"
    "ALTER TABLE customers OWNER TO shop_owner; ALTER TABLE orders OWNER TO shop_owner",
)

# A page, or a section from which the reader starts afresh. The commands of a page that is not
# listed are never run, so think before adding one that installs something.
SCENES = {
    "README.md": [shop],
    "README.md#the-same-by-hand": [shop, same_tables()],
    "docs/api.md": [manager_port],
    "docs/commands.md": [shop, extract_file],
    "docs/conflicts.md": [shop, page("docs/guides/two-way.md")],
    "docs/console.md": [manager_port],
    "docs/ddl-off.md": [
        by_hand("CREATE TABLE orders (id integer PRIMARY KEY, sum integer)"),
        sql("source", "INSERT INTO orders VALUES (1)"),
        capture,
        sql("source", "ALTER TABLE orders RENAME sum TO total; INSERT INTO orders VALUES (2)"),
        capture,
        shell(APPLY, fails=True),
    ],
    "docs/ddl-parameters.md": [],
    "docs/ddl.md": [],
    "docs/definitions.md": [
        sql(
            "source",
            "CREATE SCHEMA sales CREATE TABLE orders (id bigint PRIMARY KEY, total numeric(10, 2))"
            " CREATE TABLE lines (id bigint PRIMARY KEY);"
            "CREATE SCHEMA audit CREATE TABLE visits (visitor text, seen_at timestamp)",
        ),
    ],
    "docs/errors.md": refused_update,
    "docs/events.md": [],
    "docs/files.md": [],
    "docs/files.md#standard-output": [
        shop,
        extract_file,
        file("rep1", "REPLICAT rep1", "TARGETDB file:-", "MAP public.*, TARGET public.*;"),
        shell(
            "trailgate -c 'ADD EXTRACT ext1, TRANLOG, BEGIN NOW'"
            " -c 'ADD EXTTRAIL ./dirdat/aa, EXTRACT ext1'"
            " -c 'ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa'"
        ),
        sql("source", "UPDATE orders SET total = 1; DELETE FROM orders WHERE id = 2"),
        capture,
    ],
    "docs/functions.md": [],
    "docs/getting-started.md": [],
    "docs/getting-started.md#the-sample-shop": [],
    "docs/goldengate.md": [shop, same_tables()],
    "docs/guides/adding-a-table.md": [shop],
    "docs/guides/filtering.md": [shop],
    "docs/guides/history.md": [shop],
    "docs/guides/kafka.md": [shop, kafka],
    "docs/guides/migrating.md": [shop],
    "docs/guides/two-way.md": [shop],
    "docs/kafka-trail.md": [shop, kafka],
    "docs/kafka.md": [],
    "docs/kafka.md#transactions": [
        kafka,
        published("kafka://127.0.0.1:9092?transactions=ends"),
        shell("kcat -b 127.0.0.1:9092 -C -t ends -e -q"),
    ],
    "docs/load-tasks.md": [
        shop,
        same_tables("--section pre-data"),
        extract_file,
        shell("trailgate -c 'ADD EXTRACT ext1, TRANLOG, BEGIN NOW'"),
    ],
    "docs/loading.md": [shop, shell(f"{SYNC} --tables public.customers")],
    "docs/logdump.md": [
        shop,
        sql("source", "CREATE TABLE items (id integer PRIMARY KEY, note text)"),
        sql("source", "INSERT INTO items VALUES (7, 'old')"),
        mirror,
        sql("source", "UPDATE items SET note = NULL"),
        capture,
    ],
    "docs/lookups.md": [],
    "docs/mapping.md": [shop, mirror],
    "docs/messages.md": [published("file:out", LOG_WHOLE_ROWS), shell("cat out/*")],
    "docs/messages.md#debeziums-format": [
        published("file:out?format=debezium"),
        shell("cat out/*"),
    ],
    "docs/mysql.md": [mysql_shop],
    "docs/network.md": [receiving_home],
    "docs/operating.md": [shop, mirror, manager_port],
    "docs/operating.md#health": [
        *refused_update,
        manager_port,
        shell("trailgate -c 'START MANAGER' -c 'START ext1'"),
    ],
    "docs/parallel.md": [],
    "docs/parallel.md#the-report": [
        by_hand(ORDERS, f"APPLY_PARALLELISM 4\nGROUPTRANSOPS 1\n{MAP_ALL}"),
        *(sql("source", f"INSERT INTO orders VALUES ({key})") for key in range(100)),
        capture,
        shell(APPLY),
    ],
    "docs/parameters.md": [],
    "docs/postgresql.md": [shop],
    "docs/privileges.md#postgresql": [shop],
    "docs/privileges.md#postgresql-with-no-superuser": [shop, owned_by_a_role],
    "docs/privileges.md#mysql-and-mariadb": [mysql_shop],
    "docs/pump.md": [shop, mirror, manager_port, shell("trailgate -c 'START MANAGER'")],
    "docs/secrets.md": [shop],
    "docs/sqlite.md": [shell(f"sqlite3 shop.db '{ITEMS}'")],
    "docs/sync.md": [shop],
    "docs/troubleshooting.md": [shop],
    "docs/two-way.md": [triangle, shell("trailgate run rbc --until-caught-up", fails=True)],
    "docs/verify.md": [
        shell("trailgate --help"),
        shop,
        sql("target", "CREATE TABLE orders (id integer PRIMARY KEY, total numeric(10, 2),"
                      " copied_at timestamp)"),
        file(
            "rep1",
            "REPLICAT rep1",
            "TARGETDB postgresql://gg@127.0.0.1:5433/shop",
            "MAP public.*, TARGET public.*;",
            "MAP public.orders, TARGET public.orders,",
            "  COLMAP (USEDEFAULTS, copied_at = @DATENOW());",
        ),
        mirror,
        sql("target", "UPDATE orders SET total = 19.51; DELETE FROM orders WHERE id = 2"),
        shell("trailgate -c 'START *'"),
    ],
    "examples/README.md": [shell(f"ln -s '{CHECKOUT}/examples' .; export MGRPORT=7809")],
    "examples/different-shapes/README.md": [],
}
