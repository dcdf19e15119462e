<script>
function load(text) {
  try {
    return JSON.parse(text);
  } catch {}

  try {
    save(text);
  } catch (ignored) {}
}
</script>

<template><p>Cart</p></template>
