"""Compare the files here with those in a folder, as PHP and Python themselves read them."""

import ast
import re
import subprocess
import sys
from pathlib import Path


def code(path):
    if path.suffix == ".php":
        stripped = subprocess.run(["php", "-w", path], capture_output=True, check=True).stdout
        # A comment right after the opening tag leaves a blank.
        return re.sub(rb"(?i)(<\?php\r?\n) ", rb"\1", stripped)
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        can_have_one = isinstance(
            node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
        )
        if can_have_one and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


pairs = [
    (path, sys.argv[1] / path) for pattern in ("*.php", "*.py") for path in Path().rglob(pattern)
]
changed = [(new, old) for new, old in pairs if new.read_bytes() != old.read_bytes()]
different = [str(new) for new, old in changed if code(new) != code(old)]
print(len(changed), "files changed; the code differs in", different)
sys.exit(bool(different) or not changed)
