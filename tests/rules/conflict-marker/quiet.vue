<script>
function total() {
  // <<<<<<< opens a conflict, and >>>>>>> ends it.
  add(1);
}
</script>

<template><p>Cart</p></template>
