function total() {
  // <<<<<<< opens a conflict, and >>>>>>> ends it.
  add(1);
}
