async def save(user):
    await store(user)


async def greet(user):
    await save(user)
    create_task(save(user))


@background
async def refresh():
    await load()


def start():
    refresh()
