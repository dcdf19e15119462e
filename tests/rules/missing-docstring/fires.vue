<script>
export function pay() {
  charge();
}
</script>

<template><p>Cart</p></template>
