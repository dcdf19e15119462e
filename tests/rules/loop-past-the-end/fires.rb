for i in 0..prices.length
  total += prices[i]
end
