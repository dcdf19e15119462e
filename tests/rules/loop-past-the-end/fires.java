class Shop {
    void sum(int[] prices) {
        for (int i = 0; i <= prices.length; i++) {
            total += prices[i];
        }
    }
}
