for (let i = 0; i <= prices.length; i++) {
    total += prices[i];
}
