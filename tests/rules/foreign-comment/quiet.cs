class Shop {
  void Total() {
    // The discount comes before the tax.
    show("Bonjour tout le monde");
    // https://exemple.fr/la-page-des-prix
  }
}
