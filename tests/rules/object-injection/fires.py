def cart():
    return pickle.loads(base64.b64decode(request.cookies["cart"]))
