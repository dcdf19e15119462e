def count(lines=[]):
    return len(lines)


def price(item, cache={}):
    cache[item] = 1


def add(line, lines=[]):
    lines = list(lines)
    lines.append(line)
