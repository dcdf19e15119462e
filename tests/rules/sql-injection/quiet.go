package shop

func find(db *sql.DB, id int, name string) {
	db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %d", id))
	db.Query("SELECT * FROM users WHERE name = $1", name)
}

func row(db *sql.DB, id uint64, ids []int) {
	db.Query(fmt.Sprintf("SELECT * FROM users WHERE id = %v OR id = %v", id, ids[0]))
}
