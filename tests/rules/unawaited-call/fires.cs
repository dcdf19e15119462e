class Shop {
    async Task Save() { await Store(); }

    async Task Greet() {
        Save();
        Wave();
    }
}
