class Shop {
    void Do_it() {}
}
