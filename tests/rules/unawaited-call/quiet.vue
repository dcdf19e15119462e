<script>
async function save(user) {
  return store(user);
}

function onClick(user) {
  save(user);
  return Promise.all([save(user.friend)]);
}
</script>

<template><p>Cart</p></template>
