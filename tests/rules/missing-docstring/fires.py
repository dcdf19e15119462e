@cache
def pay():
    charge()
