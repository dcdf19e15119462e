def add(line, lines=[]):
    lines.append(line)


class Cart:
    def __init__(self, options: dict = {}):
        self.options = options
