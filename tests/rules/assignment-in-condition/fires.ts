function isEmpty(cart) {
  if (cart.count = 0) {
    return true;
  }
}
