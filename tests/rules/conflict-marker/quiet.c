int total(void) {
  return 1 << 7;
}
