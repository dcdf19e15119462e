for i in range(len(prices)):
    total += prices[i]

for i in range(len(prices) + 1):
    prefixes.append(prices[:i])
