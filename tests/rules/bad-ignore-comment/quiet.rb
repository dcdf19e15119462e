def total
  # codeanalyze: ignore[naming, sql-injection] since the value is ours
  add(1)
  # codeanalyze: ignore
  add(2)
end
