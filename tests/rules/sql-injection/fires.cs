class Shop {
    void Find(string name) {
        var command = new SqlCommand($"SELECT * FROM users WHERE name = '{name}'");
    }
}
