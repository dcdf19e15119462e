class Shop {
    void list(String folder) {
        run("sh", "-c", "ls " + folder);
    }
}
