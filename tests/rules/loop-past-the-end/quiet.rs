fn show(prices: &[u32]) {
    for i in 0..prices.len() {
        print(prices[i]);
    }
}

fn show(grid: &Grid) {
    for i in 0..grid.size {
        print(grid[i]);
    }
}
