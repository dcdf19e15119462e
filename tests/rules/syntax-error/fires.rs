fn total() {
    add(1;
}
