<script>
const password = "your-password1x";
const secret = process.env.SECRET;
</script>

<template><p>Cart</p></template>
