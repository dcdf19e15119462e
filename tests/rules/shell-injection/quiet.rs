fn list(folder: &str) {
    run("ls", folder);
}
