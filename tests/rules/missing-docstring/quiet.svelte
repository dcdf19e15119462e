<script>
  /** Pays. */
  export function pay() {
    charge();
  }

  function charge() {}
</script>

<p>Cart</p>
