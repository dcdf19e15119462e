<script>
  export function pay() {
    charge();
  }
</script>

<p>Cart</p>
