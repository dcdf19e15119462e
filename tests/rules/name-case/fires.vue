<script>
function load_user() {}
</script>

<template><p>Cart</p></template>
