<script>
  try {
    save(cart);
  } catch (error) {}
</script>

<p>Cart</p>
