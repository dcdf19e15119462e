for i in range(len(prices) + 1):
    total += prices[i]

while i <= len(prices):
    total += prices[i]
    i += 1
