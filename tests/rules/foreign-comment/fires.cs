class Shop {
  void Total() {
    // On applique la remise avant la taxe.
    add(1);
  }
}
