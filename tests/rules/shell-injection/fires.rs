fn list(folder: &str) {
    run("sh", "-c", "ls " + folder);
}
