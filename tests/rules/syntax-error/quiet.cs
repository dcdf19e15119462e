class Shop {
  void Total() {
    add(1);
  }
}
