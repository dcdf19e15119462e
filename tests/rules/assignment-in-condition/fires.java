class Shop {
    void close(boolean open) {
        if (open = true) {
            lock();
        }
    }
}
