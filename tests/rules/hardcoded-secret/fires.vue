<script>
const apiKey = "k8Zq3vLw0pXn5tRb";
</script>

<template><p>Cart</p></template>
