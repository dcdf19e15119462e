class Shop {
    void connect() {
        source.setPassword("k8Zq3vLw");
    }
}
