class Shop {
    void loadAll() {}
}
