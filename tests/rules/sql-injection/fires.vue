<script>
function find(db, name) {
  return db.query(`SELECT * FROM users WHERE name = '${name}'`);
}
</script>

<template><p>Cart</p></template>
