class Shop {
    void Close(bool open) {
        if (open = false) {
            Lock();
        }
    }
}
