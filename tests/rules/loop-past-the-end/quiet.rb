for i in 0..prices.length - 1
  total += prices[i]
end
