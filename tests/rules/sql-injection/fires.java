class Shop {
    void find(Statement db, String name) {
        db.executeQuery("SELECT * FROM users WHERE name = '" + name + "'");
    }
}
