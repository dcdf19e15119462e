fn find(name: &str) {
    db.execute("SELECT id FROM users WHERE name = ?", [name]);
}
