class Shop {
    void list(String folder) {
        run("ls", folder);
    }
}
