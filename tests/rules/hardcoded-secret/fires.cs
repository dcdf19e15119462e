class Shop {
    string password = "k8Zq3vLw";
}
