<script>
function total() {
  add(1);
}
</script>

<template><p>Cart</p></template>
