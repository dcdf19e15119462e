def archive(folder):
    subprocess.run(["tar", "cf", "backup.tar", folder])
    os.system(f"du -s {shlex.quote(folder)}")
    exec(f"size = {folder}")


def run(name, pattern):
    exec(f"print({name})")
    subprocess.run(["grep", "-c", f"^{pattern}"])
