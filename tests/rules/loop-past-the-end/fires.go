package shop

func sum(prices []int) (total int) {
	for i := 0; i <= len(prices); i++ {
		total += prices[i]
	}
	return
}
