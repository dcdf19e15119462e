try {
  save(cart);
} catch (error) {}
