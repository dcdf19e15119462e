def total():
    # codeanalyze: ignore[namng]
    add(1)
    # codeanalyze: ignore-next-line[naming]
    add(2)
