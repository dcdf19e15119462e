class Shop {
    @Override
    void Do_it() {}
}
