class Shop {
  void Total() {
    add(1);
    // ... rest of the code unchanged
  }
}
