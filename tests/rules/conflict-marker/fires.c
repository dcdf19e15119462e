int total(void) {
<<<<<<< HEAD
  return 1;
=======
  return 2;
>>>>>>> main
}
