class Shop {
  void Total() {
<<<<<<< HEAD
    add(1);
=======
    add(2);
>>>>>>> main
  }
}
