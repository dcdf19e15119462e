<script>
for (let i = 1; i <= prices.length; i++) {
    total += prices[i - 1];
}
for (let i = 0; i <= prices.length; i++) {
    if (i == prices.length) break;
    total += prices[i];
}
</script>

<template><p>Cart</p></template>
