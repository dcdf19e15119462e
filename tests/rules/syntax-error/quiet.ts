function total() {
  add(1);
}
