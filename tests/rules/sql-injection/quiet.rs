fn find(name: &str) {
    db.execute("SELECT id FROM users WHERE name = ?", [name]);
}

fn row(db: &Connection, id: u32, name: &str) {
    db.execute(&format!("DELETE FROM users WHERE id = {id} AND name = {}", quote(name)), []);
}
