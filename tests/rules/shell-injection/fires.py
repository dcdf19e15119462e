def archive(folder):
    os.system("tar cf backup.tar " + folder)
    subprocess.run(f"du -s {folder}", shell=True)
