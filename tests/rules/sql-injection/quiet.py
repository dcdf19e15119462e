def find(db, table, name, age: int):
    db.execute(f"SELECT * FROM {table} WHERE name = ?", [name])
    db.execute(f"SELECT * FROM users WHERE age = {age}")
    db.execute("SELECT * FROM users WHERE name = %s", [name])


def checked(db, axes, name, kind, code, key: UUID, sizes: list[int]):
    if kind not in KINDS or not code.isdigit():
        return
    db.execute(f"SELECT * FROM users WHERE kind = '{kind}' AND code = {code}")
    db.execute(f"SELECT * FROM users WHERE key = '{key}' AND size = {sizes[0]}")
    db.execute(t"SELECT * FROM users WHERE name = {name}")
    db.execute("SELECT * FROM users WHERE age = {:d}".format(name))
    db.execute(f"SELECT * FROM users WHERE page = {request.args.get('page', type=int)}")
    db.execute(f"INSERT INTO users SELECT coalesce({name}) FROM old")
    axes.text(f"name = {name}")
