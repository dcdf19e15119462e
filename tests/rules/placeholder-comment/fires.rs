fn total() {
    add(1);
    // ... rest of the code unchanged
}
