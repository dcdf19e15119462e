def cart():
    return pickle.loads(cache.get(request.cookies["cart"]))
