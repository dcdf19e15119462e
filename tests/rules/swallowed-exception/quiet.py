try:
    send(invoice)
except KeyError:
    pass

try:
    send(invoice)
except tolerated:
    pass

try:
    import uvloop
except Exception:
    pass
