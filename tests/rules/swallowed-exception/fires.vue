<script>
try {
  save(cart);
} catch (error) {}
</script>

<template><p>Cart</p></template>
