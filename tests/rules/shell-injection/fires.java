class Shop {
    void list(String folder) {
        new ProcessBuilder("/bin/sh", "-c", "ls " + folder).start();
    }
}
