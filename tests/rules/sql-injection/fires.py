def find(db, name):
    db.execute(f"SELECT * FROM users WHERE name = {name}")
    db.execute("UPDATE users SET seen = 1 WHERE name = '%s'" % name)
    db.execute("DELETE FROM users WHERE name LIKE {}".format(name))


def report(db, session, request, city: str, ids):
    db.execute(
        "SELECT name FROM shops "
        f"WHERE city = '{city}'"
    )
    db.execute(f"WITH near AS (SELECT * FROM shops WHERE city = '{city}') SELECT * FROM near")
    db.execute(f"DELETE FROM shops WHERE id IN ({ids})")
    db.execute("SELECT id FROM shops " "WHERE size = %d AND city = %s" % (ids, city))
    db.execute("SELECT id FROM shops WHERE city = '%(city)s'" % {"city": city})
    db.execute("SELECT id FROM shops WHERE city = '{c}'".format(c=city.strip()))
    Shop.objects.raw(f"SELECT * FROM shops ORDER BY {request.GET.get('sort')}")
    Shop.objects.extra(where=["size > 1", f"city = '{city}'"])
    Shop.objects.annotate(near=RawSQL(f"city = '{city}'", []))
    session.execute(text(f"SELECT id FROM shops WHERE city = '{city}'"))
    session.query(Shop).filter(text(f"city = '{city}'"))
