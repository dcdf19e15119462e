class Shop {
    void Find(int id) {
        var command = new SqlCommand($"SELECT * FROM users WHERE id = {id}");
    }
}
