fn find(db: &Connection, name: &str) {
    db.execute(&format!("DELETE FROM users WHERE name = '{}'", name), []);
    let sql = format!("SELECT id FROM users WHERE name = '{name}'");
    sqlx::query(&sql);
}
