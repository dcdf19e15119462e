<script>
function isEmpty(cart) {
  if (cart.count = 0) {
    return true;
  }
}
</script>

<template><p>Cart</p></template>
