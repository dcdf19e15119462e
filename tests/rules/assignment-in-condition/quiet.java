class Shop {
    void close(boolean open) {
        if (open = probe()) {
            lock();
        }
    }
}
