class Shop {
    void List(string folder) {
        Run("ls", folder);
    }
}
