<script>
  for (let i = 0; i <= prices.length; i++) {
      total += prices[i];
  }
</script>

<p>Cart</p>
