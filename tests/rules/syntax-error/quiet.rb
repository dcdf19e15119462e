def total
  add(1)
end
