class Shop {
    void Sum(List<int> prices) {
        for (int i = 1; i <= prices.Count; i++) {
            total += prices[i - 1];
        }
        for (int i = 0; i <= prices.Count; i++) {
            if (i == prices.Count) break;
            total += prices[i];
        }
    }
}
