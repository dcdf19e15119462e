<script>
const MAX_SIZE = 1;
function UserCard() {}
function loadUser() {}
</script>

<template><p>Cart</p></template>
