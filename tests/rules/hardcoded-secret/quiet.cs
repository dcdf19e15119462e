class Shop {
    string password = "changeme1x2";
}
