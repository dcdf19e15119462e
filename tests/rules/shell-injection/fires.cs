class Shop {
    void List(string folder) {
        Run("sh", "-c", "ls " + folder);
    }
}
