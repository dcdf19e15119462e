try:
    send(invoice)
except Exception:
    pass

try:
    send(invoice)
except:
    ...
