<script>
/** Pays. */
export function pay() {
  charge();
}

function charge() {}
</script>

<template><p>Cart</p></template>
