class Shop {
    void List(string folder) {
        Process.Start("bash", new[] { "-c", $"ls {folder}" });
    }
}
