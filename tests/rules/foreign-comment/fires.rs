fn total() {
    // On applique la remise avant la taxe.
    add(1);
}
