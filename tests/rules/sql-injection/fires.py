def find(db, name):
    db.execute(f"SELECT * FROM users WHERE name = {name}")
    db.execute("UPDATE users SET seen = 1 WHERE name = '%s'" % name)
    db.execute("DELETE FROM users WHERE name LIKE {}".format(name))
