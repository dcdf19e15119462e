<script>
  function load_user() {}
</script>

<p>Cart</p>
