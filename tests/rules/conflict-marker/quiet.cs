class Shop {
  void Total() {
    // <<<<<<< opens a conflict, and >>>>>>> ends it.
    add(1);
  }
}
