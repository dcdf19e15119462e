class Shop {
    void connect() {
        hashPassword("k8Zq3vLw");
    }
}
