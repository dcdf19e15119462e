<script>
  function total() {
    // <<<<<<< opens a conflict, and >>>>>>> ends it.
    add(1);
  }
</script>

<p>Cart</p>
