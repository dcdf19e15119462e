async def save(user):
    await store(user)


async def greet(user):
    save(user)
