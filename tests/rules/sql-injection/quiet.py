def find(db, table, name, age: int):
    db.execute(f"SELECT * FROM {table} WHERE name = ?", [name])
    db.execute(f"SELECT * FROM users WHERE age = {age}")
    db.execute("SELECT * FROM users WHERE name = %s", [name])
