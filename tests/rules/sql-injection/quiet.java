class Shop {
    void find(Statement db, long id) {
        db.executeQuery("SELECT * FROM users WHERE id = " + id);
    }
}
