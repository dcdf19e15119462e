<script>
  function total() {
    add(1);
    // ... rest of the code unchanged
  }
</script>

<p>Cart</p>
