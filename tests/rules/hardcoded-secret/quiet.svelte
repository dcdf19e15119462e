<script>
  const password = "your-password1x";
  const secret = process.env.SECRET;
</script>

<p>Cart</p>
