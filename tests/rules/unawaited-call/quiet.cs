class Shop {
    async void Save() { await Store(); }

    async Task Greet() {
        Save();
        Wave();
    }
}
