<script>
function archive(folder) {
  execSync(`tar cf backup.tar ${folder}`);
}
</script>

<template><p>Cart</p></template>
