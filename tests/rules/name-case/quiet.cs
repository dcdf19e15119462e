class Shop {
    void LoadAll() {}

    void button_Click(object sender, EventArgs e) {}
}
