class Shop {
  void total() {
    add(1;
  }
}
