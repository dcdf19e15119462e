<script>
function total() {
  // On applique la remise avant la taxe.
  add(1);
}
</script>

<template><p>Cart</p></template>
