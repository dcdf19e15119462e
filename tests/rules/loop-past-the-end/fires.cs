class Shop {
    void Sum(List<int> prices) {
        for (int i = 0; i <= prices.Count; i++) {
            total += prices[i];
        }
    }
}
