def calcTotal():
    pass
