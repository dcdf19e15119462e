<script>
  function total() {
    add(1);
  }
</script>

<p>Cart</p>
