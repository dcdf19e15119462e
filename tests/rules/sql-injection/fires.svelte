<script>
  function find(db, name) {
    return db.query(`SELECT * FROM users WHERE name = '${name}'`);
  }
</script>

<p>Cart</p>
