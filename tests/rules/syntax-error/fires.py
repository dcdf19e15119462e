def total():
    add(1
