function find(db, table, name) {
  return db.query(`SELECT * FROM ${table} WHERE name = ?`, [name]);
}
