fn show(prices: &[u32]) {
    for i in 0..prices.len() {
        print(prices[i]);
    }
}
