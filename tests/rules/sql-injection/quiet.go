package shop

func find(db *sql.DB, id int, name string) {
	db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %d", id))
	db.Query("SELECT * FROM users WHERE name = $1", name)
}
